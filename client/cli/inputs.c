/* Finding definitions in folders, and reading them. */
#include "client/cli/inputs.h"

#include "client/cli/paths.h"
#include "core/base/limits.h"
#include "core/base/map.h"
#include "server/base/file.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#define STDIN_LABEL "<stdin>"

static const char *const extensions[] = {".yaml", ".yml", ".json"};

typedef struct {
    assay_cli *cli;
    assay_inputs *inputs;
    assay_map seen;    /* By real folder and name. */
    assay_map folders; /* Real paths, by the written ones. */
} search;

static bool fail_too_large(assay_cli *cli, const char *outcome, const char *path)
{
    return assay_cli_fail(cli, "%s %s: a definition must be under %d MiB", outcome,
                          assay_cli_quote(cli, path), ASSAY_MAX_BYTES >> 20);
}

static const char *real_folder_of(search *s, const char *path)
{
    assay_str written = {path, (size_t)(basename(path) - path)};
    const char *real = assay_map_get(&s->folders, written);
    if (!real && (real = assay_path_real_folder(s->cli, path)))
        assay_map_put(s->cli->arena, &s->folders, written, (void *)real);
    return real;
}

static bool add(search *s, assay_input_file input)
{
    assay_arena *arena = s->cli->arena;
    input.folder = real_folder_of(s, input.is_stream ? "" : input.path);
    if (!input.folder)
        return false;
    assay_str key = assay_str_of(
        input.path ? assay_format(arena, "%s/%s", input.folder, basename(input.path)) : NULL);
    assay_input_file *added = assay_map_get(&s->seen, key);
    if (!added) {
        added = ASSAY_NEW(arena, assay_input_file);
        *added = input;
        added->label = input.path ? assay_path_label(arena, input.path) : STDIN_LABEL;
        assay_map_put(arena, &s->seen, key, added);
        ASSAY_PUSH(arena, *s->inputs, added);
    }
    added->is_named |= input.is_named;
    return true;
}

static bool may_be_definition(const char *name)
{
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < ASSAY_COUNT_OF(extensions); i++)
        if (strcasecmp(dot, extensions[i]) == 0)
            return true;
    return false;
}

char *assay_input_complete(assay_arena *arena, const char *stem)
{
    for (size_t i = 0; i < ASSAY_COUNT_OF(extensions); i++) {
        char *path = assay_format(arena, "%s%s", stem, extensions[i]);
        if (access(path, F_OK) == 0)
            return path;
    }
    return NULL;
}

static bool is_left_out(const FTSENT *entry)
{
    return entry->fts_level > FTS_ROOTLEVEL &&
           (entry->fts_name[0] == '.' || strcmp(entry->fts_name, "node_modules") == 0);
}

static bool visit(search *s, FTS *tree, FTSENT *entry)
{
    if (entry->fts_info == FTS_D && is_left_out(entry))
        fts_set(tree, entry, FTS_SKIP);
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
        return assay_cli_fail_on(s->cli, "search", entry->fts_path, entry->fts_errno);

    /* A link counts as the file behind it. One to a folder is not followed, as it may loop. */
    struct stat status = *entry->fts_statp;
    if (!may_be_definition(entry->fts_name) ||
        (entry->fts_info == FTS_SL && stat(entry->fts_path, &status) != 0) ||
        !S_ISREG(status.st_mode))
        return true;
    assay_str path = assay_str_of(assay_path_tidy(entry->fts_path));
    if (status.st_size >= ASSAY_MAX_BYTES) { /* Most likely data, so the check goes on. */
        fail_too_large(s->cli, "skipping", path.ptr);
        return true;
    }
    return add(s, (assay_input_file){.path = assay_copy(s->cli->arena, path).ptr,
                                     .max_bytes = (size_t)status.st_size,
                                     .inode = status.st_ino});
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool add_folder(search *s, char *path)
{
    FTS *tree =
        fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!tree)
        return assay_cli_fail_on(s->cli, "search", path, errno);
    bool ok = true;
    for (FTSENT *entry; ok && (entry = fts_read(tree));)
        ok = visit(s, tree, entry);
    if (ok && errno) /* fts_read clears it at a proper end. */
        ok = assay_cli_fail_on(s->cli, "search", path, errno);
    fts_close(tree);
    return ok;
}

static bool add_operand(search *s, char *path)
{
    assay_input_file input = {.max_bytes = ASSAY_MAX_BYTES, .is_named = true, .is_stream = true};
    if (strcmp(path, "-") == 0)
        return add(s, input);
    struct stat status;
    if (stat(path, &status) != 0)
        return assay_cli_fail_on(s->cli, "read", path, errno);
    if (S_ISDIR(status.st_mode))
        return add_folder(s, path);
    input.path = path;
    input.inode = status.st_ino;
    input.is_stream = !S_ISREG(status.st_mode);
    if (!input.is_stream)
        input.max_bytes = (size_t)status.st_size;
    return add(s, input);
}

bool assay_inputs_find(assay_cli *cli, assay_inputs *out)
{
    *out = (assay_inputs){0};
    search s = {.cli = cli, .inputs = out};
    ASSAY_EACH (path, cli->operands)
        if (!add_operand(&s, *path))
            return false;
    return true;
}

/* Not through /dev/stdin, which cannot be opened if it is a socket. Returns 0 or an errno. */
static int read_stdin(assay_arena *arena, assay_str *out)
{
    char *text = assay_alloc(arena, ASSAY_MAX_BYTES + 1);
    *out = (assay_str){text, fread(text, 1, ASSAY_MAX_BYTES + 1, stdin)};
    if (ferror(stdin))
        return errno;
    return out->len > ASSAY_MAX_BYTES ? EFBIG : 0;
}

bool assay_input_read(assay_cli *cli, const assay_input_file *input, assay_arena *arena,
                      assay_str *out)
{
    *out = input->text;
    if (out->ptr)
        return true;
    int cause = input->path ? assay_file_read(arena, input->path, ASSAY_MAX_BYTES, out)
                            : read_stdin(arena, out);
    if (cause == EFBIG)
        return fail_too_large(cli, "cannot check", input->label);
    return !cause || assay_cli_fail_on(cli, "read", input->label, cause);
}

char *assay_input_name(const assay_input_file *input, assay_arena *arena, const char *folder)
{
    if (input->stands_for)
        input = input->stands_for;
    if (!input->path)
        return STDIN_LABEL;
    return assay_path_label(
        arena, assay_path_relative(arena, folder, input->folder, basename(input->path)));
}
