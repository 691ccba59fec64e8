import json
import sys
from urllib.request import Request, urlopen

url: str = sys.argv[1] + "/assay.v1.AssayService/Check"
body: bytes = json.dumps({"documents": [{"text": sys.stdin.read()}]}).encode()
with urlopen(Request(url, body, {"Content-Type": "application/json"})) as response:
    issues: list[dict[str, object]] = json.load(response)["documents"][0].get("issues", [])
sys.stdout.writelines(f"{issue['code']}: {issue['message']}\n" for issue in issues)
sys.exit(1 if issues else 0)
