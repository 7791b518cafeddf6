/// Stands in for `libnvidia-encode.so.1` on GPUs that have no NVENC.
///
/// It reads surfaces by NVENC's rules, from an address and a pitch alone, and aborts with a message at any misuse.
/// The ffmpeg command then codes each frame without loss and with the session's tags, so a test can judge the file.
/// What the session was asked for goes to `nvenc.log` in the current folder.

#include <dlfcn.h>
#include <ffnvcodec/nvEncodeAPI.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <list>
#include <sstream>
#include <string>

namespace {

void require(bool condition, const char* rule) {
  if (condition) return;
  fmt::print(stderr, "NVENC misused: {}\n", rule);
  std::abort();
}

template <class... Arguments>
void cuda(const char* function, Arguments... arguments) {
  static void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  require(reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, function))(arguments...) == 0, function);
}

/// Values of CUpointer_attribute.
enum Attribute { memory_type = 2, buffer_id = 7, range_start = 11, range_size = 12 };

std::uint64_t attribute_of(const void* address, Attribute attribute) {
  std::uint64_t value = 0;
  cuda("cuPointerGetAttribute", &value, attribute, address);
  return value;
}

struct Surface {
  NV_ENC_REGISTER_RESOURCE described;
  std::uint64_t allocation = 0;
  bool mapped = false;

  [[nodiscard]] bool is_deep() const { return described.bufferFormat == NV_ENC_BUFFER_FORMAT_YUV420_10BIT; }
  [[nodiscard]] std::size_t row_bytes() const { return described.width * (is_deep() ? 2 : 1); }
  /// Chroma follows luma directly, at the same pitch.
  [[nodiscard]] std::size_t rows() const { return described.height * 3 / 2; }

  void check_alive() const {
    require(attribute_of(described.resourceToRegister, buffer_id) == allocation, "a registered surface was freed");
  }

  [[nodiscard]] std::string pixels() const {
    check_alive();
    std::string padded(described.pitch * rows(), 0);
    cuda("cuMemcpyDtoH_v2", padded.data(), described.resourceToRegister, padded.size());
    std::string packed;
    for (std::size_t y = 0; y < rows(); ++y) packed.append(padded, y * described.pitch, row_bytes());
    return packed;
  }
};

struct Bitstream {
  const Surface* input = nullptr;
  std::uint64_t time = 0;
  std::string pixels;
  std::string coded;
};

struct Session {
  NV_ENC_INITIALIZE_PARAMS settings{};
  NV_ENC_CONFIG config{};
  std::list<Surface> surfaces;
  std::list<Bitstream> bitstreams;
  int frames = 0;
  int registrations = 0;
  int in_flight = 0;
  int most_in_flight = 0;

  [[nodiscard]] bool is_h264() const {
    return std::memcmp(&settings.encodeGUID, &NV_ENC_CODEC_H264_GUID, sizeof(GUID)) == 0;
  }
  [[nodiscard]] bool is_deep() const {
    return !is_h264() && config.encodeCodecConfig.hevcConfig.pixelBitDepthMinus8 > 0;
  }

  /// The parameter sets, or else the slices, of one key frame.
  [[nodiscard]] std::string code(const std::string& pixels, bool parameter_sets) const {
    const auto& vui = is_h264() ? config.encodeCodecConfig.h264Config.h264VUIParameters
                                : config.encodeCodecConfig.hevcConfig.hevcVUIParameters;
    const std::string file = fmt::format("nvenc-{}", fmt::ptr(this));
    std::ofstream(file + ".in", std::ios::binary) << pixels;
    const char* units = is_h264() ? (parameter_sets ? "7-8" : "5") : (parameter_sets ? "32-34" : "19-20");
    const std::string tags =
        vui.videoSignalTypePresentFlag == 0 || vui.colourDescriptionPresentFlag == 0
            ? ""
            : fmt::format("-colorspace {} -color_primaries {} -color_trc {} -color_range {}", vui.colourMatrix,
                          vui.colourPrimaries, vui.transferCharacteristics, vui.videoFullRangeFlag + 1);
    const std::string command = fmt::format(
        "ffmpeg -v error -y -f rawvideo -pix_fmt {} -s {}x{} -i {}.in -aspect {}:{} {} -threads 1 {} "
        "-bsf:v filter_units=pass_types={} -f rawvideo {}.out",
        is_deep() ? "p010le" : "nv12", settings.encodeWidth, settings.encodeHeight, file, settings.darWidth,
        settings.darHeight, tags,
        is_h264() ? "-c:v libx264 -preset ultrafast -qp 0"
                  : "-c:v libx265 -x265-params lossless=1:log-level=none:pools=1",
        units, file);
    require(std::system(command.c_str()) == 0, command.c_str());
    std::ostringstream coded;
    coded << std::ifstream(file + ".out", std::ios::binary).rdbuf();
    return coded.str();
  }
};

Session& session_of(void* handle) { return *static_cast<Session*>(handle); }

Surface& surface_of(void* handle, void* resource) {
  std::list<Surface>& surfaces = session_of(handle).surfaces;
  const auto found = std::ranges::find_if(surfaces, [&](const Surface& surface) { return &surface == resource; });
  require(found != surfaces.end(), "a surface is not registered");
  return *found;
}

NVENCSTATUS open_session(NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS* parameters, void** handle) {
  void* primary = nullptr;
  cuda("cuDevicePrimaryCtxRetain", &primary, 0);
  require(parameters->deviceType == NV_ENC_DEVICE_TYPE_CUDA && parameters->device == primary,
          "the session is not on the primary context");
  *handle = new Session;
  return NV_ENC_SUCCESS;
}

NVENCSTATUS close_session(void* handle) {
  const Session& session = session_of(handle);
  require(session.surfaces.empty(), "a surface is still registered at the end");
  if (const NV_ENC_RC_PARAMS& rate = session.config.rcParams; session.frames > 0) {
    std::ofstream("nvenc.log", std::ios::app) << fmt::format(
        "frames={} surfaces={} in_flight={} b_frames={} no_reorder_delay={} lookahead={} tuning={} cbr={} bitrate={} "
        "quality={} gop={}\n",
        session.frames, session.registrations, session.most_in_flight, session.config.frameIntervalP - 1,
        +rate.zeroReorderDelay, +rate.enableLookahead,
        session.settings.tuningInfo == NV_ENC_TUNING_INFO_ULTRA_LOW_LATENCY ? "latency" : "other",
        rate.rateControlMode == NV_ENC_PARAMS_RC_CBR, rate.averageBitRate, rate.targetQuality,
        session.config.gopLength);
  }
  delete &session;
  return NV_ENC_SUCCESS;
}

NVENCSTATUS register_surface(void* handle, NV_ENC_REGISTER_RESOURCE* resource) {
  Session& session = session_of(handle);
  const void* address = resource->resourceToRegister;
  const Surface surface{*resource, attribute_of(address, buffer_id)};
  constexpr std::uint64_t device_memory = 2;
  require(resource->resourceType == NV_ENC_INPUT_RESOURCE_TYPE_CUDADEVICEPTR &&
              attribute_of(address, memory_type) == device_memory,
          "a surface is not device memory");
  require(resource->bufferFormat == (session.is_deep() ? NV_ENC_BUFFER_FORMAT_YUV420_10BIT : NV_ENC_BUFFER_FORMAT_NV12),
          "a surface is not NV12 or P010, as the session is");
  require(resource->width == session.settings.encodeWidth && resource->height == session.settings.encodeHeight,
          "a surface is not of the session's size");
  require(resource->pitch % 4 == 0 && resource->pitch >= surface.row_bytes(), "a surface has a wrong pitch");
  require(reinterpret_cast<std::uint64_t>(address) + resource->pitch * surface.rows() <=
              attribute_of(address, range_start) + attribute_of(address, range_size),
          "a surface reaches past its allocation");
  ++session.registrations;
  resource->registeredResource = &session.surfaces.emplace_back(surface);
  return NV_ENC_SUCCESS;
}

NVENCSTATUS unregister_surface(void* handle, NV_ENC_REGISTERED_PTR resource) {
  require(!surface_of(handle, resource).mapped, "a mapped surface is unregistered");
  surface_of(handle, resource).check_alive();
  session_of(handle).surfaces.remove_if([&](const Surface& surface) { return &surface == resource; });
  return NV_ENC_SUCCESS;
}

NVENCSTATUS encode(void* handle, NV_ENC_PIC_PARAMS* picture) {
  if ((picture->encodePicFlags & NV_ENC_PIC_FLAG_EOS) != 0) return NV_ENC_SUCCESS;
  Session& session = session_of(handle);
  const Surface& surface = surface_of(handle, picture->inputBuffer);
  require(surface.mapped && picture->inputPitch == surface.described.pitch, "a frame is not as it was registered");
  *static_cast<Bitstream*>(picture->outputBitstream) = {&surface, picture->inputTimeStamp, surface.pixels(), {}};
  ++session.frames;
  session.most_in_flight = std::max(session.most_in_flight, ++session.in_flight);
  return NV_ENC_SUCCESS;
}

/// The hardware may read a surface at any time until now.
NVENCSTATUS lock_bitstream(void* handle, NV_ENC_LOCK_BITSTREAM* lock) {
  Bitstream& bitstream = *static_cast<Bitstream*>(lock->outputBitstream);
  bitstream.coded = session_of(handle).code(bitstream.pixels, false);
  require(bitstream.input->pixels() == bitstream.pixels, "a surface changed while it was being encoded");
  --session_of(handle).in_flight;
  lock->bitstreamBufferPtr = bitstream.coded.data();
  lock->bitstreamSizeInBytes = bitstream.coded.size();
  lock->outputTimeStamp = bitstream.time;
  lock->pictureType = NV_ENC_PIC_TYPE_IDR;
  return NV_ENC_SUCCESS;
}

void describe_hardware(NV_ENCODE_API_FUNCTION_LIST& api) {
  api.nvEncGetEncodeGUIDCount = [](void*, std::uint32_t* count) {
    *count = 2;
    return NV_ENC_SUCCESS;
  };
  api.nvEncGetEncodeGUIDs = [](void*, GUID* codecs, std::uint32_t, std::uint32_t* count) {
    codecs[0] = NV_ENC_CODEC_H264_GUID;
    codecs[1] = NV_ENC_CODEC_HEVC_GUID;
    *count = 2;
    return NV_ENC_SUCCESS;
  };
  api.nvEncGetEncodeCaps = [](void*, GUID, NV_ENC_CAPS_PARAM* query, int* value) {
    *value = query->capsToQuery == NV_ENC_CAPS_WIDTH_MAX || query->capsToQuery == NV_ENC_CAPS_HEIGHT_MAX ? 4096 : 1;
    return NV_ENC_SUCCESS;
  };
  // Every preset has B-frames here, so that a test sees them turned off.
  api.nvEncGetEncodePresetConfigEx = [](void*, GUID, GUID, NV_ENC_TUNING_INFO, NV_ENC_PRESET_CONFIG* preset) {
    preset->presetCfg.frameIntervalP = 2;
    return NV_ENC_SUCCESS;
  };
}

void handle_sessions(NV_ENCODE_API_FUNCTION_LIST& api) {
  api.nvEncOpenEncodeSessionEx = open_session;
  api.nvEncDestroyEncoder = close_session;
  api.nvEncGetLastErrorString = [](void*) { return ""; };
  api.nvEncSetIOCudaStreams = [](void*, NV_ENC_CUSTREAM_PTR, NV_ENC_CUSTREAM_PTR) { return NV_ENC_SUCCESS; };
  api.nvEncInitializeEncoder = [](void* handle, NV_ENC_INITIALIZE_PARAMS* settings) {
    session_of(handle).settings = *settings;
    session_of(handle).config = *settings->encodeConfig;
    return NV_ENC_SUCCESS;
  };
  api.nvEncGetSequenceParams = [](void* handle, NV_ENC_SEQUENCE_PARAM_PAYLOAD* payload) {
    const Session& session = session_of(handle);
    const std::size_t samples = session.settings.encodeWidth * session.settings.encodeHeight * 3 / 2;
    const std::string sets = session.code(std::string(samples * (session.is_deep() ? 2 : 1), 0), true);
    *payload->outSPSPPSPayloadSize = sets.copy(static_cast<char*>(payload->spsppsBuffer), payload->inBufferSize);
    return NV_ENC_SUCCESS;
  };
}

/// There are no functions for input in host memory, so any use of that crashes.
void handle_frames(NV_ENCODE_API_FUNCTION_LIST& api) {
  api.nvEncRegisterResource = register_surface;
  api.nvEncUnregisterResource = unregister_surface;
  api.nvEncMapInputResource = [](void* handle, NV_ENC_MAP_INPUT_RESOURCE* mapping) {
    Surface& surface = surface_of(handle, mapping->registeredResource);
    surface.mapped = true;
    mapping->mappedResource = &surface;
    mapping->mappedBufferFmt = surface.described.bufferFormat;
    return NV_ENC_SUCCESS;
  };
  api.nvEncUnmapInputResource = [](void* handle, NV_ENC_INPUT_PTR resource) {
    surface_of(handle, resource).mapped = false;
    return NV_ENC_SUCCESS;
  };
  api.nvEncCreateBitstreamBuffer = [](void* handle, NV_ENC_CREATE_BITSTREAM_BUFFER* buffer) {
    buffer->bitstreamBuffer = &session_of(handle).bitstreams.emplace_back();
    return NV_ENC_SUCCESS;
  };
  api.nvEncDestroyBitstreamBuffer = api.nvEncUnlockBitstream = [](void*, NV_ENC_OUTPUT_PTR) { return NV_ENC_SUCCESS; };
  api.nvEncEncodePicture = encode;
  api.nvEncLockBitstream = lock_bitstream;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name): NVIDIA's names
NVENCSTATUS NvEncodeAPIGetMaxSupportedVersion(std::uint32_t* version) {
  *version = NVENCAPI_MAJOR_VERSION << 4 | NVENCAPI_MINOR_VERSION;
  return NV_ENC_SUCCESS;
}

NVENCSTATUS NvEncodeAPICreateInstance(NV_ENCODE_API_FUNCTION_LIST* api) {
  describe_hardware(*api);
  handle_sessions(*api);
  handle_frames(*api);
  return NV_ENC_SUCCESS;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
