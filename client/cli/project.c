/* From the flags and the nearest assay.yaml to a client. */
#include "client/cli/project.h"

#include "client/cli/paths.h"
#include "client/lib/transport.h"

#include <stdlib.h>
#include <unistd.h>

const char *assay_project_find(assay_cli *cli, const char *folder)
{
    if (cli->flags[ASSAY_FLAG_CONFIG])
        return cli->flags[ASSAY_FLAG_CONFIG];
    for (const char *end = strchr(folder, '\0'); end;
         end = memrchr(folder, '/', (size_t)(end - folder))) {
        char *path =
            assay_format(cli->arena, "%.*s/" ASSAY_CONFIG_NAME, (int)(end - folder), folder);
        if (access(path, F_OK) == 0)
            return path;
    }
    return NULL;
}

static bool is_location(const assay_config *config, const char *source)
{
    return !assay_config_find(config, assay_str_of(source)) &&
           (strstr(source, "://") || access(source, F_OK) == 0);
}

/* Sets project->source, and adds a connection for it if it is a URL or a path. */
static bool choose_source(assay_cli *cli, assay_project *project, assay_error *error)
{
    char *source = cli->flags[ASSAY_FLAG_SOURCE];
    if (!source)
        return true;
    if (!project->is_remote && is_location(project->config, source)) {
        project->source = "source";
        while (assay_config_find(project->config, assay_str_of(project->source)))
            project->source = assay_format(cli->arena, "%s_", project->source);
        return assay_config_add(project->config, project->source, source, error);
    }

    /* An unknown name is shown in the reply, so what may be a mistyped URL stops here. */
    if (strpbrk(source, ":=@"))
        return assay_fail(error, ASSAY_E_INVALID_ARGUMENT, "%s",
                          project->is_remote
                              ? "with --server, --source is the name of one of its connections"
                              : "--source is not a connection's name, a URL or a path that exists");
    project->source = source;
    return true;
}

bool assay_project_open(assay_cli *cli, const char *config_path, assay_project *out)
{
    const char *server = cli->flags[ASSAY_FLAG_SERVER];
    *out = (assay_project){.config = assay_config_new(), .is_remote = server, .source = ""};
    if (!out->config)
        assay_arena_fail(cli->arena);

    assay_error error = {0};
    if ((!config_path || assay_config_load(out->config, config_path, &error)) &&
        choose_source(cli, out, &error))
        out->client = server ? assay_remote_new(server, getenv("ASSAY_TOKEN"), &error)
                             : assay_local_new(out->config, &error);
    if (out->client)
        return true;
    assay_project_close(out);
    return assay_cli_fail(cli, "%s", error.message);
}

bool assay_project_open_here(assay_cli *cli, assay_project *out)
{
    if (cli->flags[ASSAY_FLAG_SERVER])
        return assay_project_open(cli, NULL, out);
    const char *here = assay_path_real(cli, ".");
    return here && assay_project_open(cli, assay_project_find(cli, here), out);
}

void assay_project_close(assay_project *project)
{
    assay_client_close(project->client);
    assay_config_free(project->config);
}

static const char *advice(const assay_project *project, assay_client_code code)
{
    if (project->is_remote && code == ASSAY_CLIENT_UNAUTHENTICATED)
        return "\nset ASSAY_TOKEN to one of the daemon's tokens";
    return "";
}

bool assay_project_fail(assay_cli *cli, const assay_project *project,
                        const assay_client_error *error)
{
    return assay_cli_fail(cli, "%s%s", error->message, advice(project, error->code));
}
