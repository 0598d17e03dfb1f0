#include "tracy_drain.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <common/TracyProtocol.hpp>
#include <common/TracyQueue.hpp>
#include <common/tracy_lz4.hpp>
#include <cstring>
#include <vector>

#include "../support/output.h"

namespace {

using tracy::QueueType;

// The bytes that follow an item's fixed part: a length, and that much text.
size_t text_bytes(QueueType type, const char *text)
{
    uint16_t length;
    switch (type) {
    case QueueType::SingleStringData8:
    case QueueType::SecondStringData8:
        return 1 + static_cast<uint8_t>(*text);
    case QueueType::SingleStringData:
    case QueueType::SecondStringData:
        std::memcpy(&length, text, sizeof length);
        return sizeof length + length + tracy::ProtocolOffset8Bit;
    case QueueType::SourceLocationPayload:
        std::memcpy(&length, text, sizeof length);
        return sizeof length + length;
    default:
        // The rest of those with a text answer queries, and we make none.
        CHECK(type < QueueType::StringData);
        return 0;
    }
}

uint64_t count_zones(const char *item, const char *end)
{
    uint64_t zones = 0;
    while (item < end) {
        const auto type = static_cast<QueueType>(*item);
        CHECK(type < QueueType::NUM_TYPES);
        zones += type == QueueType::ZoneEnd || type == QueueType::ZoneEnd32 ||
                 type == QueueType::ZoneEnd16;
        item += tracy::QueueDataSize[static_cast<size_t>(type)];
        item += text_bytes(type, item);
    }
    CHECK(item == end);
    return zones;
}

}  // namespace

TracyDrain::TracyDrain(uint16_t port) : socket_{socket(AF_INET, SOCK_STREAM, 0)}
{
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(port);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    CHECK(connect(socket_, reinterpret_cast<sockaddr *>(&address), sizeof address) == 0);

    const uint32_t version = tracy::ProtocolVersion;
    CHECK(send(socket_, tracy::HandshakeShibboleth, tracy::HandshakeShibbolethSize, 0) > 0);
    CHECK(send(socket_, &version, sizeof version, 0) > 0);
    tracy::HandshakeStatus status;
    tracy::WelcomeMessage welcome;
    CHECK(receive(&status, sizeof status) && status == tracy::HandshakeWelcome);
    CHECK(receive(&welcome, sizeof welcome) && welcome.pid == static_cast<uint64_t>(getpid()));
    reader_ = std::thread{&TracyDrain::read_frames, this};
}

TracyDrain::~TracyDrain()
{
    shutdown(socket_, SHUT_RDWR);
    reader_.join();
    close(socket_);
}

bool TracyDrain::receive(void *bytes, size_t size) const
{
    return recv(socket_, bytes, size, MSG_WAITALL) == static_cast<ssize_t>(size);
}

// Frames are one LZ4 stream, so each needs the 64 KiB before it left in place.
void TracyDrain::read_frames()
{
    std::vector<char> packed(tracy::LZ4Size), ring(3 * tracy::TargetFrameSize);
    tracy::LZ4_streamDecode_t stream{};
    size_t offset = 0;
    for (tracy::lz4sz_t size; receive(&size, sizeof size);) {
        CHECK(size <= packed.size());
        if (!receive(packed.data(), size))
            return;
        char *frame = &ring[offset];
        const int length = tracy::LZ4_decompress_safe_continue(
            &stream, packed.data(), frame, static_cast<int>(size), tracy::TargetFrameSize);
        CHECK(length >= 0);
        zones_ += count_zones(frame, frame + length);
        offset += static_cast<size_t>(length);
        if (offset > 2 * tracy::TargetFrameSize)
            offset = 0;
    }
}
