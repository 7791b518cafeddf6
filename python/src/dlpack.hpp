#pragma once

#include <cstdint>

/// The binary interface of DLPack 1.3, by which array libraries lend each other memory.
namespace framelane::python::dlpack {

struct Version {
  std::uint32_t major = 1;
  std::uint32_t minor = 0;
};

enum class DeviceType : std::int32_t { cpu = 1, cuda = 2, cuda_host = 3, cuda_managed = 13 };

struct Device {
  DeviceType type = DeviceType::cpu;
  std::int32_t id = 0;
};

struct DataType {
  enum class Code : std::uint8_t { integer = 0, natural = 1, real = 2, other = 3, boolean = 6 };

  Code code = Code::other;
  std::uint8_t bits = 0;
  std::uint16_t lanes = 1;

  bool operator==(const DataType&) const = default;
};

struct Tensor {
  void* data = nullptr;
  Device device{};
  std::int32_t rank = 0;
  DataType type{};
  std::int64_t* shape = nullptr;
  /// In elements. Null means compact.
  std::int64_t* strides = nullptr;
  std::uint64_t byte_offset = 0;
};

/// As it was before 1.0.
struct Managed {
  static constexpr const char* capsule = "dltensor";
  static constexpr const char* used_capsule = "used_dltensor";

  Tensor tensor{};
  void* context = nullptr;
  void (*deleter)(Managed*) = nullptr;
};

struct Versioned {
  static constexpr const char* capsule = "dltensor_versioned";
  static constexpr const char* used_capsule = "used_dltensor_versioned";
  static constexpr std::uint64_t read_only = 1;

  Version version{};
  void* context = nullptr;
  void (*deleter)(Versioned*) = nullptr;
  std::uint64_t flags = 0;
  Tensor tensor{};
};

/// An array type's `__dlpack_c_exchange_api__`. A function that returns other than zero has set a Python error.
struct Exchange {
  static constexpr const char* capsule = "dlpack_exchange_api";

  Version version;
  const Exchange* older;
  void* allocate;
  int (*lend)(void* object, Versioned** loan);
  void* adopt;
  void* describe;
  int (*current_stream)(DeviceType type, std::int32_t id, void** stream);
};

/// The numbers that stand for streams, beside their addresses.
inline constexpr std::intptr_t no_stream = -1;
inline constexpr std::intptr_t default_stream = 1;
inline constexpr std::intptr_t thread_stream = 2;

}  // namespace framelane::python::dlpack
