// An addon that works beside the event loop, as a native client does. It declares what it needs of Node-API itself.
#include <stddef.h>

typedef void *handle;
int napi_create_string_utf8(handle env, const char *text, size_t length, handle *result);
int napi_create_promise(handle env, handle *deferred, handle *promise);
int napi_resolve_deferred(handle env, handle deferred, handle value);
int napi_get_undefined(handle env, handle *result);
int napi_create_async_work(handle env, handle resource, handle name, void (*execute)(handle, void *),
                           void (*complete)(handle, int, void *), void *data, handle *result);
int napi_queue_async_work(handle env, handle work);
int napi_create_function(handle env, const char *name, size_t length, handle (*call)(handle, handle), void *data,
                         handle *result);

static void execute(handle env, void *deferred) {}

static void complete(handle env, int status, void *deferred) {
  handle nothing;
  napi_get_undefined(env, &nothing);
  napi_resolve_deferred(env, deferred, nothing);
}

static handle work(handle env, handle arguments) {
  handle name, deferred, promise, job;
  napi_create_string_utf8(env, "work", 4, &name);
  napi_create_promise(env, &deferred, &promise);
  napi_create_async_work(env, NULL, name, execute, complete, deferred, &job);
  napi_queue_async_work(env, job);
  return promise;
}

handle napi_register_module_v1(handle env, handle exports) {
  napi_create_function(env, "work", 4, work, NULL, &exports);
  return exports;
}
