/* The handle types that NVTX's OpenCL header mentions, so that no OpenCL SDK is needed. */
typedef void *cl_device_id, *cl_context, *cl_command_queue, *cl_mem, *cl_sampler, *cl_program, *cl_event;
