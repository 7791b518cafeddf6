#include "device_array.hpp"

#include <fmt/format.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include "loan.hpp"

namespace framelane::python {
namespace {

using namespace nb::literals;
using Pair = std::pair<int, int>;

/// All that a consumer holds. It has no Python object, so that it can be let go on any thread at any time.
template <class Managed>
struct Export {
  Managed managed;
  Array::Axes shape;
  Array::Axes strides;
  std::shared_ptr<Block> block;
};

template <class Managed>
nb::object capsule_of(const DeviceArray& source) {
  const Array& array = source.array;
  auto held = std::make_unique<Export<Managed>>(Export<Managed>{{}, array.shape, array.strides, source.block});
  for (std::int64_t& stride : held->strides) stride /= array.number.bits / 8;
  held->managed.tensor = {.data = array.data,
                          .device = {dlpack::DeviceType::cuda, source.block->gpu()},
                          .rank = array.rank,
                          .type = array.number,
                          .shape = held->shape.data(),
                          .strides = held->strides.data()};
  held->managed.context = held.get();
  held->managed.deleter = [](Managed* managed) { delete static_cast<Export<Managed>*>(managed->context); };

  PyObject* capsule = PyCapsule_New(&held->managed, Managed::capsule, [](PyObject* self) {
    if (PyCapsule_IsValid(self, Managed::capsule) == 0) return;  // A consumer has renamed it, and owns the tensor.
    auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(self, Managed::capsule));
    managed->deleter(managed);
  });
  if (capsule == nullptr) throw nb::python_error();
  std::ignore = held.release();
  return nb::steal(capsule);
}

void wait_until_written(const DeviceArray& source) {
  const WithoutGil released;
  if (source.written) source.written->wait();
}

nb::object download(const DeviceArray& source) {
  nb::object result = new_numpy_array(source.array);
  const Loan loan = loan_of(result);
  wait_until_written(source);
  const WithoutGil released;
  copy_pictures(source.array, loan.array, source.type);
  return result;
}

Pair device_of(const DeviceArray& source) { return {static_cast<int>(dlpack::DeviceType::cuda), source.block->gpu()}; }

nb::object lend(const DeviceArray& source, std::optional<std::intptr_t> stream, std::optional<Pair> max_version,
                std::optional<Pair> device, std::optional<bool> copy) {
  if (device == Pair{static_cast<int>(dlpack::DeviceType::cpu), 0} && copy != false) {
    return download(source).attr("__dlpack__")("max_version"_a = max_version);
  }
  if (copy == true || (device && device != device_of(source))) {
    throw nb::buffer_error("a DeviceArray is lent where it is, or copied to the host");
  }
  if (stream == dlpack::no_stream) {
    source.block->share();
  } else {
    source.use_on(stream_of(stream.value_or(dlpack::default_stream)));
  }
  const bool takes_versions = max_version && max_version->first >= 1;
  return takes_versions ? capsule_of<dlpack::Versioned>(source) : capsule_of<dlpack::Managed>(source);
}

nb::object numpy_type(const DeviceArray& source) { return imports().numpy.attr("dtype")(name(source.array.number)); }

/// This protocol does not name the consumer's stream, and PyTorch ignores the producer's.
nb::dict cuda_array_interface(const DeviceArray& source) {
  wait_until_written(source);
  source.block->share();
  nb::dict interface;
  interface["version"] = 3;
  interface["shape"] = shape_of(source.array);
  interface["typestr"] = numpy_type(source).attr("str");
  interface["data"] = nb::make_tuple(reinterpret_cast<std::uintptr_t>(source.array.data), false);
  return interface;
}

nb::object to_numpy(const DeviceArray& source, nb::handle type, std::optional<bool> copy) {
  if (copy == false) throw nb::value_error("a DeviceArray is on a GPU, so NumPy needs a copy of it");
  return imports().numpy.attr("asarray")(download(source), type);
}

}  // namespace

void DeviceArray::use_on(Stream stream) const {
  if (are_one(stream, block->stream())) return;
  block->share();
  if (written) written->hold(stream);
}

void bind_device_array(nb::module_& module) {
  const auto device = [](const DeviceArray& self) { return name(Device::cuda(self.block->gpu())); };
  nb::class_<DeviceArray>(module, "DeviceArray",
                          "A result on a GPU. `torch.from_dlpack` and its like take it as it is.")
      .def("__dlpack__", lend, nb::kw_only(), "stream"_a = nb::none(), "max_version"_a = nb::none(),
           "dl_device"_a = nb::none(), "copy"_a = nb::none())
      .def("__dlpack_device__", device_of)
      .def_prop_ro("__cuda_array_interface__", cuda_array_interface)
      .def("__array__", to_numpy, "dtype"_a = nb::none(), "copy"_a = nb::none())
      .def_prop_ro("shape", [](const DeviceArray& self) { return shape_of(self.array); })
      .def_prop_ro("dtype", numpy_type)
      .def_prop_ro("device", device)
      .def("__repr__", [device](const DeviceArray& self) {
        return fmt::format("<DeviceArray {} on {}>", name(self.array), device(self));
      });
}

}  // namespace framelane::python
