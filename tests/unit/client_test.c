/* The client library in process, through its public header alone. */
#include "client/lib/client.h"
#include "core/base/limits.h"
#include "tests/unit/test.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    THREADS = 8,
    CALLS_PER_THREAD = 50,
};

static const char snapshot[] =
    "{\"resources\": {\"orders\": ["
    "{\"name\": \"id\", \"logical_type\": \"int64\", \"is_primary_key\": true},"
    "{\"name\": \"email\", \"logical_type\": \"string\", \"is_nullable\": true},"
    "{\"name\": \"total\", \"logical_type\": \"decimal\", \"precision\": 12, \"scale\": 2}]}}";

static char *folder, *snapshot_path, *config_path;
static assay_client *client;
static assay_client_error error;

static char *write_file(const char *name, const char *text)
{
    char *path = assay_format(arena, "%s/%s", folder, name);
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fputs(text, file);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

static void set_up(void)
{
    folder = mkdtemp(assay_format(arena, "%s/assay-client-XXXXXX", P_tmpdir));
    ck_assert_ptr_nonnull(folder);
    snapshot_path = write_file("shop.json", snapshot);
    config_path = write_file("assay.yaml", "connections:\n  shop: {schema: shop.json}\n");
    client = assay_client_open(config_path, NULL, &error);
    ck_assert_msg(client, "%s", error.message);
}

static void tear_down(void)
{
    assay_client_close(client);
    unlink(snapshot_path);
    unlink(config_path);
    rmdir(folder);
}

static Assay__V1__CheckResponse *check_text(char *text, char *source, assay_client_error *out)
{
    Assay__V1__Document document = ASSAY__V1__DOCUMENT__INIT;
    document.name = "orders.yaml";
    document.text = text;
    Assay__V1__CheckRequest request = ASSAY__V1__CHECK_REQUEST__INIT;
    request.source_connection_id = source;
    request.n_documents = 1;
    request.documents = (Assay__V1__Document *[]){&document};
    return assay_client_check(client, &request, out);
}

#define DROPPING(column) \
    "version: 1\nresources:\n  orders:\n    steps:\n      - drop: [" column "]\n"

START_TEST(an_issue_is_a_reply_that_outlives_its_client)
{
    Assay__V1__CheckResponse *reply = check_text(DROPPING("emial"), NULL, &error);
    assay_client_close(client);
    client = NULL;

    ck_assert_int_eq(error.code, ASSAY_CLIENT_OK);
    ck_assert(!reply->valid);
    ck_assert_uint_eq(reply->documents[0]->n_issues, 1);
    const Assay__V1__Issue *issue = reply->documents[0]->issues[0];
    ck_assert_str_eq(issue->code, "UnknownColumn");
    ck_assert_int_eq(issue->span->start->line, 5);
    ck_assert_int_eq(issue->span->start->column, 16);
    ck_assert_str_eq(issue->edit->new_text, "email");
    assay_client_free_reply(reply);
}
END_TEST

START_TEST(a_failure_leaves_the_client_usable)
{
    ck_assert_ptr_null(check_text(DROPPING("email"), "crm", NULL));
    ck_assert_ptr_null(check_text(DROPPING("email"), "crm", &error));
    ck_assert_int_eq(error.code, ASSAY_CLIENT_NOT_FOUND);
    ck_assert_ptr_nonnull(strstr(error.message, "\"crm\""));

    Assay__V1__CheckResponse *reply = check_text(DROPPING("email"), "shop", &error);
    ck_assert(reply->valid);
    ck_assert_int_eq(error.code, ASSAY_CLIENT_OK);
    ck_assert_str_eq(error.message, "");
    assay_client_free_reply(reply);
}
END_TEST

START_TEST(a_request_has_the_limit_that_it_has_in_the_daemon)
{
    char *text = assay_alloc_array(arena, ASSAY_MAX_BYTES + 1, 1);
    memset(text, ' ', ASSAY_MAX_BYTES);
    ck_assert_ptr_null(check_text(text, NULL, &error));
    ck_assert_int_eq(error.code, ASSAY_CLIENT_RESOURCE_EXHAUSTED);
}
END_TEST

START_TEST(sources_follow_those_of_the_configuration)
{
    const char *sources[] = {assay_format(arena, "copy=%s", snapshot_path),
                             "live=postgresql://127.0.0.1/shop?sslmode=disable", NULL};
    assay_client *both = assay_client_open(config_path, sources, &error);
    ck_assert_msg(both, "%s", error.message);
    Assay__V1__ListConnectionsRequest request = ASSAY__V1__LIST_CONNECTIONS_REQUEST__INIT;
    Assay__V1__ListConnectionsResponse *reply =
        assay_client_list_connections(both, &request, &error);

    ck_assert_uint_eq(reply->n_connections, 3);
    ck_assert_str_eq(reply->connections[0]->id, "shop");
    ck_assert_str_eq(reply->connections[1]->kind, "snapshot");
    ck_assert_str_eq(reply->connections[2]->kind, "postgres");
    assay_client_free_reply(reply);
    assay_client_close(both);
}
END_TEST

START_TEST(resources_come_with_their_columns)
{
    Assay__V1__ListResourcesRequest request = ASSAY__V1__LIST_RESOURCES_REQUEST__INIT;
    request.with_columns = true;
    Assay__V1__ListResourcesResponse *reply = assay_client_list_resources(client, &request, &error);
    ck_assert_uint_eq(reply->n_resources, 1);
    ck_assert_uint_eq(reply->resources[0]->n_columns, 3);
    ck_assert_str_eq(reply->resources[0]->columns[2]->name, "total");
    ck_assert_int_eq(reply->resources[0]->columns[2]->precision, 12);
    assay_client_free_reply(reply);
}
END_TEST

static bool lists_lower(char *type)
{
    Ingestion__V1__ListTransformFunctionsRequest request =
        INGESTION__V1__LIST_TRANSFORM_FUNCTIONS_REQUEST__INIT;
    request.logical_type = type;
    Ingestion__V1__ListTransformFunctionsResponse *reply =
        assay_client_list_transform_functions(client, &request, &error);
    ck_assert_msg(reply, "%s", error.message);
    bool found = false;
    for (size_t i = 0; i < reply->n_functions; i++)
        found |= strcmp(reply->functions[i]->name, "lower") == 0;
    assay_client_free_reply(reply);
    return found;
}

START_TEST(functions_are_filtered_by_type)
{
    ck_assert(lists_lower("string"));
    ck_assert(!lists_lower("int64"));
}
END_TEST

/* Check's assertions are for the main thread, so this only counts. */
static void *count_right_answers(void *context)
{
    int *right = context;
    for (int i = 0; i < CALLS_PER_THREAD; i++) {
        bool is_valid = i % 2;
        Assay__V1__CheckResponse *reply =
            check_text(is_valid ? DROPPING("email") : DROPPING("emial"), NULL, NULL);
        *right += reply && reply->valid == is_valid;
        assay_client_free_reply(reply);
    }
    return NULL;
}

START_TEST(threads_share_a_client)
{
    pthread_t threads[THREADS];
    int right[THREADS] = {0};
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, count_right_answers, &right[i]), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(right[i], CALLS_PER_THREAD);
}
END_TEST

static const struct {
    const char *source, *message;
} bad_sources[] = {
    {"shop.json", "NAME=URL_OR_PATH"},
    {"postgresql://ann:hunter2@127.0.0.1/shop?sslmode=disable", "NAME=URL_OR_PATH"},
    {"shop=postgresql://ann:hunter2@127.0.0.1/shop", "\"shop\""},
};

START_TEST(a_bad_source_is_refused_without_its_password)
{
    const char *sources[] = {bad_sources[_i].source, NULL};
    ck_assert_ptr_null(assay_client_open(config_path, sources, &error));
    ck_assert_msg(strstr(error.message, bad_sources[_i].message), "%s", error.message);
    ck_assert_ptr_null(strstr(error.message, "hunter2"));
}
END_TEST

START_TEST(a_bad_configuration_names_its_place)
{
    write_file("assay.yaml", "connections: {}\nconections: {}\n");
    ck_assert_ptr_null(assay_client_open(config_path, NULL, &error));
    ck_assert_msg(strstr(error.message, "assay.yaml:2:1: "), "%s", error.message);
}
END_TEST

static const struct {
    const char *address, *token;
} bad_daemons[] = {
    {NULL, NULL},
    {"localhost", NULL},
    {":7411", NULL},
    {"localhost:65536", NULL},
    {"ann:hunter2@localhost:7411", NULL},
    {"localhost:7411", "hunter2\r\nhost: other"},
};

START_TEST(a_bad_address_or_token_is_refused_unquoted)
{
    ck_assert_ptr_null(
        assay_client_connect(bad_daemons[_i].address, bad_daemons[_i].token, &error));
    ck_assert_int_eq(error.code, ASSAY_CLIENT_INVALID_ARGUMENT);
    ck_assert_ptr_null(strstr(error.message, "hunter2"));
}
END_TEST

START_TEST(an_embedder_adds_functions)
{
    static const char shout[] = "shout: {args: [{name: s, type: string}], body: {upper: {arg: s}}}";
    static char text[] =
        "{version: 2, resources: {orders: {steps: [{compute: {x: {shout: {col: email}}}}]}}}";
    for (int is_added = 0; is_added < 2; is_added++) {
        Assay__V1__CheckResponse *reply = check_text(text, NULL, &error);
        ck_assert_int_eq(reply->valid, is_added);
        assay_client_free_reply(reply);
        ck_assert_int_eq(assay_client_add_functions(client, shout, &error), !is_added);
    }
    ck_assert_ptr_nonnull(strstr(error.message, "functions:1:1: TransformRegistrationError: "));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, an_issue_is_a_reply_that_outlives_its_client);
    tcase_add_test(tests, a_failure_leaves_the_client_usable);
    tcase_add_test(tests, a_request_has_the_limit_that_it_has_in_the_daemon);
    tcase_add_test(tests, sources_follow_those_of_the_configuration);
    tcase_add_test(tests, resources_come_with_their_columns);
    tcase_add_test(tests, functions_are_filtered_by_type);
    tcase_add_test(tests, an_embedder_adds_functions);
    tcase_add_test(tests, threads_share_a_client);
    ADD_TABLE_TEST(tests, a_bad_source_is_refused_without_its_password, bad_sources);
    tcase_add_test(tests, a_bad_configuration_names_its_place);
    ADD_TABLE_TEST(tests, a_bad_address_or_token_is_refused_unquoted, bad_daemons);
}
