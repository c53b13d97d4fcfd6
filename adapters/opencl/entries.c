/* The two ways in. A loader that knows OPENCL_LAYERS puts Tarry in the path of every call, even
 * those of a program that found OpenCL with dlsym. With an older one, preloading has to do. */
#include "adapters/libc/next.h"
#include "adapters/opencl/opencl.h"
#include "rts/build_check.h"

#include <pthread.h>
#include <string.h>

/* Those that Tarry calls but does not stand in for. */
#define HELPERS(X)     \
    X(clGetDeviceInfo) \
    X(clGetEventInfo) X(clGetImageInfo) X(clGetKernelInfo) X(clReleaseEvent) X(clSetEventCallback)

cl_icd_dispatch opencl_next;

static cl_icd_dispatch loader;
static bool is_layer, fits;

/* Python, for one, loads OpenCL where RTLD_NEXT does not look. */
static void *find(const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);
    void *library = function ? NULL : dlopen("libOpenCL.so.1", RTLD_LAZY);
    return library ? dlsym(library, name) : function;
}

/* Every function here takes an object, so the loader has set up its layers by now. */
static void find_loader(void)
{
    RTS_KEEP_ERRNO;
    RTS_KEEP_DLERROR;
#define FIND(name) loader.name = (__typeof__(loader.name))find(#name);
#define SPECIAL(type, name, parameters, arguments) FIND(name)
#include "adapters/opencl/functions.def"
#undef SPECIAL
    HELPERS(FIND)
    fits = rts_build_is(BUILD_NAME, "opencl");
    if (!is_layer)
        opencl_next = loader;
}

static pthread_once_t loader_once = PTHREAD_ONCE_INIT;

#define SPECIAL(type, name, parameters, arguments)                         \
    INTERPOSED type name parameters                                        \
    {                                                                      \
        pthread_once(&loader_once, find_loader);                           \
        return (is_layer || !fits ? loader.name : timed_##name) arguments; \
    }
#include "adapters/opencl/functions.def"
#undef SPECIAL

INTERPOSED cl_int clGetLayerInfo(cl_layer_info which, size_t room, void *value, size_t *size)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return which == CL_LAYER_API_VERSION ? opencl_answer(&version, sizeof version, room, value, size)
                                         : CL_INVALID_VALUE;
}

INTERPOSED cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *beneath, cl_uint *own_count,
                              const cl_icd_dispatch **own)
{
    static cl_icd_dispatch layer;
    const size_t known = sizeof layer / sizeof(void *);
    if (is_layer || !beneath || !own_count || !own || !rts_build_is(BUILD_NAME, "opencl"))
        return CL_INVALID_VALUE;
    *own_count = count < known ? count : (cl_uint)known;
    memcpy(&opencl_next, beneath, *own_count * sizeof(void *));
    layer = opencl_next;
#define SPECIAL(type, name, parameters, arguments) layer.name = timed_##name;
#include "adapters/opencl/functions.def"
#undef SPECIAL
    *own = &layer;
    is_layer = true;
    return CL_SUCCESS;
}
