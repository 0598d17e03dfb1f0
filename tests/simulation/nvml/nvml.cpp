// The part of NVML that the example reads. The readings never change.

constexpr int SUCCESS = 0, UNINITIALIZED = 1, INVALID_ARGUMENT = 2;

static bool is_initialised;
static char only_device;

static int give(const void *device, unsigned *reading, unsigned value) {
    if (!is_initialised) return UNINITIALIZED;
    if (device != &only_device || !reading) return INVALID_ARGUMENT;
    *reading = value;
    return SUCCESS;
}

extern "C" {

int nvmlInit_v2() { return is_initialised = true, SUCCESS; }
int nvmlShutdown() { return is_initialised = false, SUCCESS; }

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device) {
    *device = &only_device;
    return !is_initialised ? UNINITIALIZED : index == 0 ? SUCCESS : INVALID_ARGUMENT;
}

int nvmlDeviceGetPowerUsage(void *device, unsigned *milliwatts) { return give(device, milliwatts, 42500); }
int nvmlDeviceGetTemperature(void *device, int, unsigned *celsius) { return give(device, celsius, 61); }
}
