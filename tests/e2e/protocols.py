"""Each way to make a call, with one signature: a daemon, a method, its fields, and headers."""

import base64
import json
import struct
from urllib.parse import unquote

import grpc
from google.protobuf import json_format
from harness import RefusalError, decode, encode, methods, path_of

CODE_NAMES = {code.value[0]: code.name.lower() for code in grpc.StatusCode}
TRAILERS = 0x80


def frame(payload, kind=0):
    return struct.pack(">BI", kind, len(payload)) + payload


def frames(body):
    """The payloads, by their kind."""
    found = {}
    while body:
        kind, length = struct.unpack_from(">BI", body)
        assert kind not in found and len(body) >= 5 + length
        found[kind], body = body[5 : 5 + length], body[5 + length :]
    return found


def post(daemon, method, content_type, body, headers=None):
    """The reply's bytes, out of any frames."""
    response = daemon.http(
        "POST", path_of(method), body, {"Content-Type": content_type, **(headers or {})}
    )
    if "grpc-web" not in content_type and response.status != 200:
        assert response.headers["Content-Type"] == "application/json"
        raise RefusalError(**json.loads(response.data))
    assert (response.status, response.headers["Content-Type"]) == (200, content_type)
    if "grpc-web" not in content_type:
        return response.data
    found = frames(base64.b64decode(response.data) if "text" in content_type else response.data)
    trailers = dict(line.split(": ", 1) for line in found[TRAILERS].decode("ascii").splitlines())
    if status := int(trailers["grpc-status"]):
        raise RefusalError(CODE_NAMES[status], unquote(trailers["grpc-message"]))
    return found[0]


def over_http(content_type):
    def call(daemon, method, fields, headers=None):
        is_json = content_type.endswith("json")
        body = json.dumps(fields).encode() if is_json else encode(method, **fields)
        if "grpc-web" in content_type:
            body = base64.b64encode(frame(body)) if "text" in content_type else frame(body)
        reply = post(daemon, method, content_type, body, headers)
        if is_json:
            message = methods()[method][2]()
            reply = json_format.Parse(reply, message).SerializeToString()
        return decode(method, reply)

    return call


def over_grpc(daemon, method, fields, headers=None):
    metadata = {name.lower(): value for name, value in (headers or {}).items()}
    if "host" not in metadata:
        return daemon.call(method, metadata=tuple(metadata.items()), **fields)
    options = [("grpc.default_authority", metadata.pop("host")), ("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(daemon.address, options) as channel:
        send = channel.unary_unary(path_of(method))
        try:
            reply = send(encode(method, **fields), timeout=60, metadata=tuple(metadata.items()))
        except grpc.RpcError as error:
            raise RefusalError(error.code().name.lower(), error.details()) from None
    return decode(method, reply)


PROTOCOLS = {
    "grpc": over_grpc,
    "connect-json": over_http("application/json"),
    "connect-binary": over_http("application/proto"),
    "grpc-web": over_http("application/grpc-web"),
    "grpc-web+proto": over_http("application/grpc-web+proto"),
    "grpc-web+json": over_http("application/grpc-web+json"),
    "grpc-web-text": over_http("application/grpc-web-text"),
}
