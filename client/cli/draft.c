/* A temporary file, and a rename. */
#include "client/cli/draft.h"

#include "client/cli/paths.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40 /* As many as Linux follows. */
};

/* Where a missing file would be made, which realpath cannot say. NULL if the links never end. */
static const char *follow_links(assay_cli *cli, const char *label)
{
    const char *path = label;
    for (int i = 0; i <= MAX_LINKS; i++) {
        char next[PATH_MAX];
        ssize_t length = readlink(path, next, sizeof next);
        if (length <= 0)
            return path;
        int folder_length = next[0] == '/' ? 0 : (int)(basename(path) - path);
        path = assay_format(cli->arena, "%.*s%.*s", folder_length, path, (int)length, next);
    }
    assay_cli_fail_on(cli, "write", label, ELOOP);
    return NULL;
}

bool assay_draft_aim(assay_cli *cli, const char *path, assay_draft *draft)
{
    *draft = (assay_draft){.label = path};
    struct stat old;
    if (stat(draft->label, &old) != 0) {
        mode_t mask = umask(0); /* Setting it is the only way to read it. */
        umask(mask);
        draft->mode = DEFFILEMODE & ~mask;
        draft->target = follow_links(cli, draft->label);
        return draft->target;
    }
    if (!S_ISREG(old.st_mode))
        return assay_cli_fail(cli, "--output is not a regular file; leave it out to print instead");
    draft->mode = old.st_mode & ACCESSPERMS;
    draft->target = assay_path_real(cli, draft->label);
    return draft->target;
}

bool assay_draft_open(assay_cli *cli, const char *path, assay_draft *out)
{
    if (!assay_draft_aim(cli, path, out))
        return false;
    char *name = assay_format(cli->arena, "%s.XXXXXX", out->target);
    int fd = mkstemp(name);
    if (fd < 0)
        return assay_cli_fail_on(cli, "write", path, errno);
    out->path = assay_path_real(cli, name);
    out->file = out->path ? fdopen(fd, "w") : NULL;
    if (!out->file) {
        unlink(name);
        assay_arena_fail(cli->arena);
    }
    return true;
}

bool assay_draft_publish(assay_cli *cli, assay_draft *draft)
{
    int fd = fileno(draft->file);
    if (fflush(draft->file) != 0 || ferror(draft->file) || fchmod(fd, draft->mode) != 0 ||
        fsync(fd) != 0 || rename(draft->path, draft->target) != 0) {
        assay_cli_fail_on(cli, "write", draft->label, errno);
        assay_draft_discard(draft);
        return false;
    }
    fclose(draft->file);
    draft->file = NULL;
    return true;
}

void assay_draft_discard(assay_draft *draft)
{
    if (!draft->file)
        return;
    fclose(draft->file);
    unlink(draft->path);
    draft->file = NULL;
}
