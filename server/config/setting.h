/* Settings that both the file and the command line can give. Each returns what is wrong, as a
 * phrase that quotes no secret, or NULL. Call under a try of the configuration's arena. */
#ifndef ASSAY_SETTING_H
#define ASSAY_SETTING_H

#include "server/config/config.h"

#define ASSAY_LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

const char *assay_setting_listen(assay_config *config, const char *address);

/* Whether a new connection may have this id. */
const char *assay_setting_id(const assay_config *config, const char *id);

/* Sets the connection's kind and location. */
const char *assay_setting_url(assay_arena *arena, assay_connection *connection, const char *url);
void assay_setting_path(assay_connection *connection, assay_source_kind kind, const char *path);

#endif
