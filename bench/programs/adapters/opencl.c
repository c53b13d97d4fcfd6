#define CL_TARGET_OPENCL_VERSION 300
#include "measure.h"

#include <CL/cl.h>

static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem buffer;
static char data[1 << 20];

static void kernels(long count)
{
    for (long i = 0; i < count; i++)
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL);
    clFinish(queue);
}

static void transfers(long count)
{
    for (long i = 0; i < count; i++)
        clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof data, data, 0, NULL, NULL);
    clFinish(queue);
}

int main(void)
{
    const char *source = "kernel void nothing(void) {}";
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 0;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    kernel = clCreateKernel(program, "nothing", NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof data, NULL, NULL);
    measure("empty kernel", kernels, NULL, 100);
    measure("transfer of 1 MiB", transfers, NULL, 20);
    return 0;
}
