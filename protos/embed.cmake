# Writes the bytes of INPUT to the C file OUTPUT, as the array NAME and its length NAME_size.
file(READ "${INPUT}" hex HEX)
string(REGEX REPLACE ".." "0x\\0," bytes "${hex}")
file(WRITE "${OUTPUT}"
     "#include <stddef.h>\n"
     "const unsigned char ${NAME}[] = {${bytes}};\n"
     "const size_t ${NAME}_size = sizeof ${NAME};\n")
