/* Runs a kernel 5 times on a queue made without profiling, and twice on one with. With -DLOADS it
 * finds OpenCL's functions with dlsym. Prints the microseconds that OpenCL gives for the last two. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>

#ifdef LOADS
#define CL(name) ((__typeof__(&cl##name))dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), "cl" #name))
#else
#define CL(name) cl##name
#endif

enum { COUNT = 1 << 16 };

static const char *source = "kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }"
                            "kernel void negate(global float *x) { x[get_global_id(0)] *= -1; }";
static float values[COUNT];

static cl_event run(cl_command_queue queue, cl_program program, const char *name, cl_mem buffer)
{
    const size_t count = COUNT;
    cl_event event;
    cl_kernel kernel = CL(CreateKernel)(program, name, NULL);
    CL(SetKernelArg)(kernel, 0, sizeof buffer, &buffer);
    assert(CL(EnqueueNDRangeKernel)(queue, kernel, 1, NULL, &count, NULL, 0, NULL, &event) == CL_SUCCESS);
    CL(ReleaseKernel)(kernel);
    CL(WaitForEvents)(1, &event);
    return event;
}

static cl_int time_of(cl_event event, cl_profiling_info which, cl_ulong *time)
{
    return CL(GetEventProfilingInfo)(event, which, sizeof *time, time, NULL);
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    if (CL(GetPlatformIDs)(1, &platform, NULL) ||
        CL(GetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 77;
    cl_context context = CL(CreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue plain = CL(CreateCommandQueueWithProperties)(context, device, NULL, NULL);
    cl_command_queue timed = CL(CreateCommandQueue)(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_program program = CL(CreateProgramWithSource)(context, 1, &source, NULL, NULL);
    assert(CL(BuildProgram)(program, 0, NULL, "", NULL, NULL) == CL_SUCCESS);
    cl_mem buffer = CL(CreateBuffer)(context, CL_MEM_READ_WRITE, sizeof values, NULL, NULL);

    cl_command_queue_properties properties;
    size_t size;
    CL(GetCommandQueueInfo)(plain, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    CL(GetCommandQueueInfo)(plain, CL_QUEUE_PROPERTIES_ARRAY, 0, NULL, &size);
    assert(properties == 0 && size == 0);

    values[7] = 1;
    cl_ulong start, end, nanoseconds = 0;
    CL(EnqueueWriteBuffer)(plain, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL, NULL);
    for (int i = 0; i < 5; i++)
        assert(time_of(run(plain, program, "twice", buffer), CL_PROFILING_COMMAND_END, &end) ==
               CL_PROFILING_INFO_NOT_AVAILABLE);
    for (int i = 0; i < 2; i++) {
        cl_event event = run(timed, program, "negate", buffer);
        assert(!time_of(event, CL_PROFILING_COMMAND_START, &start) &&
               !time_of(event, CL_PROFILING_COMMAND_END, &end));
        nanoseconds += end - start;
    }
    assert(CL(EnqueueReadBuffer)(plain, buffer, CL_TRUE, 1, sizeof values, values, 0, NULL, NULL) ==
           CL_INVALID_VALUE);
    CL(EnqueueReadBuffer)(plain, buffer, CL_TRUE, 0, 100, values, 0, NULL, NULL);
    float *mapped = CL(EnqueueMapBuffer)(plain, buffer, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, NULL);
    assert(values[7] == 32 && mapped[7] == 32);
    CL(EnqueueUnmapMemObject)(plain, buffer, mapped, 0, NULL, NULL);
    CL(Finish)(plain);
    printf("%f\n", (double)nanoseconds / 1000);
    return 0;
}
