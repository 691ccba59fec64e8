/* trino://USER[:PASSWORD]@HOST[:PORT]/CATALOG[/SCHEMA][?ssl=true&sslrootcert=FILE] */
#include "server/engines/trino_address.h"

#include "server/engines/curl.h"

#include <strings.h>

/* A message quotes no part of the URL, since a mistyped password may be in any. */
static bool refuse(assay_error *error, const char *words)
{
    return assay_fail(error, ASSAY_E_FAILED_PRECONDITION, "%s", words);
}

/* Trino knows catalogs and schemas by their names in lower case. */
static bool read_path(assay_arena *arena, const char *path, assay_trino_address *out)
{
    char *rest = assay_format(arena, "%s", path + (*path == '/'));
    for (char *c = rest; *c; c++)
        *c = assay_ascii_lower(*c);
    out->catalog = strsep(&rest, "/");
    out->schema = rest ? strsep(&rest, "/") : "";
    return *out->catalog && (!rest || !*rest) && !strchr(path, '@');
}

static bool read_parameters(assay_arena *arena, const char *query, assay_trino_address *out)
{
    static const char roots[] = "sslrootcert=";
    char *rest = *query ? assay_format(arena, "%s", query) : NULL;
    for (const char *parameter; (parameter = strsep(&rest, "&"));) {
        if (strcasecmp(parameter, "ssl=true") == 0)
            out->scheme = "https";
        else if (strncmp(parameter, roots, strlen(roots)) == 0)
            out->roots = parameter + strlen(roots);
        else
            return false;
    }
    return true;
}

bool assay_trino_address_read(assay_arena *arena, const assay_connection *connection,
                              assay_trino_address *out, assay_error *error)
{
    assay_url url;
    char *secret = assay_alloc(arena, ASSAY_MAX_SECRET_BYTES);
    if (!assay_curl_load(error) || !assay_secret_read(&connection->password, secret, error))
        return false;
    *out = (assay_trino_address){0};
    if (!assay_url_parse(arena, connection->location, &url) || !*url.user ||
        !read_path(arena, url.path, out))
        return refuse(error, "the URL must be trino://USER@HOST:PORT/CATALOG/SCHEMA");
    out->scheme = strcmp(url.port, "443") == 0 ? "https" : "http";
    if (!read_parameters(arena, url.query, out))
        return refuse(error, "the URL takes no parameter but ssl=true and sslrootcert=FILE");

    bool has_tls = strcmp(out->scheme, "https") == 0;
    out->host = url.host;
    out->port = *url.port ? url.port : has_tls ? "443" : "8080";
    out->user = url.user;
    out->password = *secret ? secret : url.password;
    if (!has_tls && (*out->password || out->roots))
        return refuse(error, "a password or a certificate needs TLS; add ?ssl=true to the URL");
    return strcmp(out->catalog, "system") != 0 ||
           refuse(error, "the catalog \"system\" is Trino's own, and is not a source");
}

bool assay_trino_address_owns(assay_arena *arena, const assay_trino_address *address,
                              const char *url)
{
    assay_url parts;
    if (!assay_url_parse(arena, url, &parts))
        return false;
    const char *usual_port = strcmp(parts.scheme, "https") == 0 ? "443" : "80";
    return strcmp(parts.scheme, address->scheme) == 0 &&
           strcasecmp(parts.host, address->host) == 0 &&
           strcmp(*parts.port ? parts.port : usual_port, address->port) == 0;
}
