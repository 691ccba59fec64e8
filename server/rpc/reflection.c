/* gRPC reflection, from the FileDescriptorSet that the build embeds. */
#include "server/rpc/job.h"

#include "server/wire/field.h"
#include "server/wire/message.h"

#include <grpc/reflection/v1/reflection.pb-c.h>

extern const unsigned char assay_descriptors[];
extern const size_t assay_descriptors_size;

typedef Grpc__Reflection__V1__ServerReflectionRequest question;
typedef Grpc__Reflection__V1__ServerReflectionResponse answer;
typedef ASSAY_VEC(ProtobufCBinaryData) files;

/* Field numbers in descriptor.proto. */
enum {
    NAME = 1,
    FILE_PACKAGE = 2,
    FILE_DEPENDENCY = 3,
    FILE_MESSAGE = 4,
    FILE_ENUM = 5,
    FILE_SERVICE = 6,
    MESSAGE_FIELD = 2, /* And a service's method. */
    MESSAGE_ENUM = 4,
};

static assay_str field_of(assay_str message, uint32_t number)
{
    for (assay_wire_field field; assay_wire_next(&message, &field);)
        if (field.number == number)
            return field.bytes;
    return ASSAY_STR("");
}

/* Removes `name` and the dot after it from the start of `symbol`. */
static bool take_name(assay_str *symbol, assay_str name)
{
    bool is_whole = assay_str_equal(*symbol, name);
    if (!is_whole && !(assay_str_starts_with(*symbol, name) && symbol->ptr[name.len] == '.'))
        return false;
    *symbol = assay_str_from(*symbol, name.len + !is_whole);
    return true;
}

/* Whether a descriptor has this symbol among the parts with numbers from `first` to `last`. */
static bool declares(assay_str descriptor, uint32_t first, uint32_t last, assay_str symbol)
{
    for (assay_wire_field part; assay_wire_next(&descriptor, &part);) {
        assay_str rest = symbol;
        if (part.number >= first && part.number <= last &&
            take_name(&rest, field_of(part.bytes, NAME)) &&
            (rest.len == 0 || declares(part.bytes, MESSAGE_FIELD, MESSAGE_ENUM, rest)))
            return true;
    }
    return false;
}

static bool has_symbol(assay_str file, assay_str symbol)
{
    return take_name(&symbol, field_of(file, FILE_PACKAGE)) &&
           declares(file, FILE_MESSAGE, FILE_SERVICE, symbol);
}

static bool has_name(assay_str file, assay_str name)
{
    return assay_str_equal(field_of(file, NAME), name);
}

/* Adds the file that passes the test, if there is one, and then those that it imports. */
static void find_files(assay_arena *arena, bool (*test)(assay_str, assay_str), assay_str name,
                       files *out)
{
    assay_str set = {(const char *)assay_descriptors, assay_descriptors_size};
    for (assay_wire_field file; assay_wire_next(&set, &file);) {
        if (!test(file.bytes, name))
            continue;
        ASSAY_PUSH(arena, *out, (ProtobufCBinaryData){file.bytes.len, (uint8_t *)file.bytes.ptr});
        for (assay_wire_field field; assay_wire_next(&file.bytes, &field);)
            if (field.number == FILE_DEPENDENCY)
                find_files(arena, has_name, field.bytes, out);
    }
}

static void give_error(assay_arena *arena, const char *message, answer *out)
{
    out->message_response_case =
        GRPC__REFLECTION__V1__SERVER_REFLECTION_RESPONSE__MESSAGE_RESPONSE_ERROR_RESPONSE;
    out->error_response =
        assay_message_new(arena, &grpc__reflection__v1__error_response__descriptor);
    out->error_response->error_code = ASSAY_E_NOT_FOUND;
    out->error_response->error_message = assay_message_string(message);
}

static void give_files(assay_arena *arena, bool (*test)(assay_str, assay_str), const char *name,
                       answer *out)
{
    files found = {0};
    find_files(arena, test, assay_str_of(name), &found);
    if (found.count == 0) {
        give_error(arena, "there is no such file or symbol", out);
        return;
    }
    out->message_response_case =
        GRPC__REFLECTION__V1__SERVER_REFLECTION_RESPONSE__MESSAGE_RESPONSE_FILE_DESCRIPTOR_RESPONSE;
    out->file_descriptor_response =
        assay_message_new(arena, &grpc__reflection__v1__file_descriptor_response__descriptor);
    out->file_descriptor_response->file_descriptor_proto = found.items;
    out->file_descriptor_response->n_file_descriptor_proto = found.count;
}

/* Those that have a descriptor, which the older name of this service lacks. */
static void give_services(assay_arena *arena, answer *out)
{
    Grpc__Reflection__V1__ListServiceResponse *list =
        assay_message_new(arena, &grpc__reflection__v1__list_service_response__descriptor);
    list->service = assay_message_list(arena, &grpc__reflection__v1__service_response__descriptor,
                                       assay_all_methods.count);
    assay_str last = {0};
    ASSAY_EACH (method, assay_all_methods) {
        assay_str name = assay_method_service(method);
        files found = {0};
        find_files(arena, has_symbol, name, &found);
        if (found.count && !assay_str_equal(name, last))
            list->service[list->n_service++]->name =
                assay_message_string(assay_copy(arena, name).ptr);
        last = name;
    }
    out->message_response_case =
        GRPC__REFLECTION__V1__SERVER_REFLECTION_RESPONSE__MESSAGE_RESPONSE_LIST_SERVICES_RESPONSE;
    out->list_services_response = list;
}

void assay_reflect(assay_job *job)
{
    const question *request = job->request;
    answer *reply = assay_message_new(
        job->arena, &grpc__reflection__v1__server_reflection_response__descriptor);
    reply->valid_host = request->host;
    reply->original_request = (question *)request;
    switch (request->message_request_case) {
    case GRPC__REFLECTION__V1__SERVER_REFLECTION_REQUEST__MESSAGE_REQUEST_FILE_BY_FILENAME:
        give_files(job->arena, has_name, request->file_by_filename, reply);
        break;
    case GRPC__REFLECTION__V1__SERVER_REFLECTION_REQUEST__MESSAGE_REQUEST_FILE_CONTAINING_SYMBOL:
        give_files(job->arena, has_symbol, request->file_containing_symbol, reply);
        break;
    case GRPC__REFLECTION__V1__SERVER_REFLECTION_REQUEST__MESSAGE_REQUEST_LIST_SERVICES:
        give_services(job->arena, reply);
        break;
    default:
        give_error(job->arena, "no message has extensions", reply);
    }
    job->reply = &reply->base;
}
