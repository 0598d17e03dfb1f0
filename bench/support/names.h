/* Names for ranges. */
#ifndef NAMES_H
#define NAMES_H

#include <nvtx3/nvToolsExt.h>
#include <string.h>

enum { NAME_BYTES = 24 };

/* The prefix, padded to `length` bytes. It ends in the number as letters, because digits would fold. */
static inline void make_name(char *name, size_t length, const char *prefix, int number)
{
    memset(name, '_', length);
    memcpy(name, prefix, strlen(prefix));
    name[length - 2] = (char)('a' + number / 26);
    name[length - 1] = (char)('a' + number % 26);
    name[length] = '\0';
}

static inline nvtxEventAttributes_t register_name(nvtxDomainHandle_t domain, const char *name)
{
    return (nvtxEventAttributes_t){
        .version = NVTX_VERSION,
        .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
        .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
        .message.registered = nvtxDomainRegisterStringA(domain, name),
    };
}

#endif
