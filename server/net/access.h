/* Who may call: the checks of token, Host and Origin. Any thread may make them. */
#ifndef ASSAY_ACCESS_H
#define ASSAY_ACCESS_H

#include "server/config/config.h"

typedef struct {
    const assay_config *config;
    bool is_loopback;
    ASSAY_VEC(assay_str) tokens;
} assay_access;

/* Reads the tokens of the configuration and of ASSAY_TOKEN into the configuration's arena. Fails if
 * there is none and the address is not a loopback one. */
bool assay_access_init(assay_access *access, const assay_config *config, bool is_loopback,
                       assay_error *error);

/* These take the values of headers. One that is absent is empty. */
bool assay_access_check_host(const assay_access *access, assay_str host, assay_error *error);
bool assay_access_check_origin(const assay_access *access, assay_str origin, assay_str host,
                               assay_error *error);
bool assay_access_check_token(const assay_access *access, assay_str authorization,
                              assay_error *error);

#endif
