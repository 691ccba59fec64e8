package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
)

type issue struct{ Code, Message string }

func main() {
	body := must(json.Marshal(map[string][]map[string][]byte{"documents": {{"data": must(io.ReadAll(os.Stdin))}}}))
	response := must(http.Post(os.Args[1]+"/assay.v1.AssayService/Check", "application/json", bytes.NewReader(body)))
	var reply struct{ Documents []struct{ Issues []issue } }
	if json.NewDecoder(response.Body).Decode(&reply) != nil || response.StatusCode != http.StatusOK {
		panic(response.Status)
	}
	for _, issue := range reply.Documents[0].Issues {
		fmt.Printf("%s: %s\n", issue.Code, issue.Message)
		defer os.Exit(1)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
