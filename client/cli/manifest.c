/* The manifest is the only record of which files are Assay's to remove. */
#include "client/cli/manifest.h"

#include "client/cli/json.h"
#include "core/base/limits.h"
#include "core/base/utf8.h"
#include "core/doc/read.h"
#include "server/base/file.h"
#include "server/config/setting.h"

#include <errno.h>
#include <unistd.h>

#define MANIFEST "manifest.json"
#define MARK "assay_manifest" /* Other tools write a file of that name too. */

typedef struct {
    assay_cli *cli;
    const char *output;
    const assay_findings *findings;
    const char **files; /* One for each query. These and the stale ones are relative to `output`. */
    assay_map written;
    assay_names stale;
} writer;

static const char *path_of(const writer *w, const char *file)
{
    return assay_format(w->cli->arena, "%s/%s", w->output, file);
}

/* Neither a reply nor an edited manifest may lead out of the three folders. */
static bool is_artifact_file(const char *file)
{
    static const assay_str folders[] = {ASSAY_STR_INIT("silver/"), ASSAY_STR_INIT("gold/"),
                                        ASSAY_STR_INIT("audits/")};
    for (size_t i = 0; i < ASSAY_COUNT_OF(folders); i++) {
        if (!assay_str_starts_with(assay_str_of(file), folders[i]))
            continue;
        const char *name = file + folders[i].len;
        return strcmp(name + strspn(name, ASSAY_LETTERS_AND_DIGITS "_"), ".sql") == 0;
    }
    return false;
}

static const char *file_of(assay_arena *arena, const Assay__V1__Query *query)
{
    const char *folder = *query->relation ? query->relation : "audits";
    return assay_format(arena, "%.*s/%s.sql", (int)strcspn(folder, "."), folder, query->resource);
}

static bool name_files(writer *w)
{
    assay_arena *arena = w->cli->arena;
    w->files = ASSAY_NEW_ARRAY(arena, const char *, w->findings->queries.count);
    for (size_t i = 0; i < w->findings->queries.count; i++) {
        const char *file = w->files[i] = file_of(arena, w->findings->queries.items[i]);
        if (!is_artifact_file(file) || assay_map_put(arena, &w->written, assay_str_of(file), w))
            return assay_cli_fail(w->cli, "the reply has a query that cannot be written as %s",
                                  assay_cli_quote(w->cli, file));
    }
    return true;
}

static bool find_stale(writer *w)
{
    assay_arena *arena = w->cli->arena;
    const char *path = path_of(w, MANIFEST);
    assay_str text;
    int failure = assay_file_read(arena, path, ASSAY_MAX_BYTES, &text);
    if (failure)
        return failure == ENOENT || assay_cli_fail_on(w->cli, "write", w->output, failure);
    const assay_node *root =
        assay_read_text(&(assay_diag){.arena = arena}, ASSAY_STR(MANIFEST), text);
    const assay_node *artifacts = assay_node_get(root, "artifacts");
    if (!assay_node_get(root, MARK) || !artifacts || artifacts->kind != ASSAY_NODE_LIST)
        return assay_cli_fail(w->cli, "cannot write %s: Assay did not write the one that is there",
                              assay_cli_quote(w->cli, path));
    ASSAY_EACH (artifact, artifacts->list) {
        const assay_node *name = assay_node_get(artifact, "file");
        if (!name || name->kind != ASSAY_NODE_STRING)
            continue;
        const char *file = assay_copy(arena, name->text).ptr;
        if (is_artifact_file(file) && !assay_map_get(&w->written, assay_str_of(file)))
            ASSAY_PUSH(arena, w->stale, file);
    }
    return true;
}

/* The same for any two names of one file, and empty if there is no file. */
static assay_str identity_of(assay_arena *arena, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return ASSAY_STR("");
    uint64_t numbers[] = {file.st_dev, file.st_ino};
    return assay_copy(arena, (assay_str){(const char *)numbers, sizeof numbers});
}

static bool spares(const writer *w, const assay_map *own, const char *file)
{
    const char *path = path_of(w, file);
    const assay_input_file *input = assay_map_get(own, identity_of(w->cli->arena, path));
    return !input ||
           assay_cli_fail(w->cli, "cannot write %s: it is the project's own %s",
                          assay_cli_quote(w->cli, path), assay_cli_quote(w->cli, input->label));
}

static bool spares_project(const writer *w, const assay_folder *project)
{
    assay_map own = {0};
    ASSAY_EACH (input, project->files)
        assay_map_put(w->cli->arena, &own, identity_of(w->cli->arena, (*input)->path), *input);
    bool ok = spares(w, &own, MANIFEST);
    for (size_t i = 0; ok && i < w->findings->queries.count; i++)
        ok = spares(w, &own, w->files[i]);
    ASSAY_EACH (file, w->stale)
        ok = ok && spares(w, &own, *file);
    return ok;
}

static void make_folders(assay_arena *arena, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(assay_format(arena, "%.*s", (int)(slash - path), path), 0777);
}

/* Always a new file, so that nothing is written through a link. NULL after reporting why not. */
static FILE *create(const writer *w, const char *path)
{
    unlink(path);
    FILE *stream = fopen(path, "wxe");
    if (!stream && errno == ENOENT) {
        make_folders(w->cli->arena, path);
        stream = fopen(path, "wxe");
    }
    if (!stream)
        assay_cli_fail_on(w->cli, "write", path, errno);
    return stream;
}

static bool finish(const writer *w, const char *path, FILE *stream)
{
    bool has_failed = ferror(stream);
    return (fclose(stream) == 0 && !has_failed) || assay_cli_fail_on(w->cli, "write", path, errno);
}

static bool holds(const char *path, assay_str sql)
{
    struct stat file;
    bool is_same =
        lstat(path, &file) == 0 && S_ISREG(file.st_mode) && (size_t)file.st_size == sql.len + 1;
    FILE *stream = is_same ? fopen(path, "re") : NULL;
    if (!stream)
        return false;
    for (size_t i = 0; is_same && i <= sql.len; i++)
        is_same = getc_unlocked(stream) == (i < sql.len ? (unsigned char)sql.ptr[i] : '\n');
    fclose(stream);
    return is_same;
}

/* A file that is right already keeps its time, so a build tool sees what has changed. */
static bool write_queries(const writer *w)
{
    for (size_t i = 0; i < w->findings->queries.count; i++) {
        const char *path = path_of(w, w->files[i]), *sql = w->findings->queries.items[i]->sql;
        if (holds(path, assay_str_of(sql)))
            continue;
        FILE *stream = create(w, path);
        if (!stream)
            return false;
        fprintf(stream, "%s\n", sql);
        if (!finish(w, path, stream))
            return false;
    }
    return true;
}

static bool remove_stale(const writer *w)
{
    ASSAY_EACH (file, w->stale) {
        const char *path = path_of(w, *file);
        if (unlink(path) != 0 && errno != ENOENT)
            return assay_cli_fail_on(w->cli, "remove", path, errno);
    }
    return true;
}

static void put_manifest(const writer *w, FILE *stream)
{
    yajl_gen json = assay_put_begin(w->cli, stream);
    assay_put_integer(json, MARK, 1);
    if (w->findings->queries.count)
        assay_put_string(json, "dialect", w->findings->queries.items[0]->dialect);
    assay_put_key(json, "artifacts");
    yajl_gen_array_open(json);
    for (size_t i = 0; i < w->findings->queries.count; i++) {
        yajl_gen_map_open(json);
        assay_put_string(json, "file", w->files[i]);
        assay_findings_put_artifact(json, w->findings->queries.items[i]);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    assay_put_end(json);
}

/* Whole or not at all, since half of one would pass for another tool's. */
static bool write_manifest(const writer *w)
{
    const char *draft = path_of(w, "." MANIFEST ".part"), *path = path_of(w, MANIFEST);
    FILE *stream = create(w, draft);
    if (!stream)
        return false;
    put_manifest(w, stream);
    bool ok = finish(w, path, stream) &&
              (rename(draft, path) == 0 || assay_cli_fail_on(w->cli, "write", path, errno));
    if (!ok)
        unlink(draft);
    return ok;
}

bool assay_manifest_write(assay_cli *cli, const char *output, const assay_folder *project,
                          const assay_findings *findings)
{
    writer w = {cli, output, .findings = findings};
    return name_files(&w) && find_stale(&w) && spares_project(&w, project) && write_queries(&w) &&
           remove_stale(&w) && write_manifest(&w);
}
