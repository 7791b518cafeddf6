#include "loan.hpp"

#include <fmt/format.h>
#include <nanobind/stl/pair.h>

#include <algorithm>
#include <string_view>

#include "device_array.hpp"
#include "framelane/error.hpp"

namespace framelane::python {
namespace {

using namespace nb::literals;
using Code = dlpack::DataType::Code;
using dlpack::DeviceType;

template <class Length>
Array array_of(void* data, dlpack::DataType number, int rank, const Length* shape) {
  if (rank > Array::most_axes) throw UsageError(fmt::format("an array of {} axes holds no picture or batch", rank));
  Array array{.data = static_cast<std::uint8_t*>(data), .number = number, .rank = rank};
  std::copy_n(shape, rank, array.shape.begin());
  array.make_compact();
  return array;
}

dlpack::DataType number_of(const Py_buffer& buffer) {
  std::string_view format = buffer.format != nullptr ? buffer.format : "B";
  if (format.find_first_of("@=<") == 0) format.remove_prefix(1);
  const auto is_one_of = [&](std::string_view letters) {
    return format.size() == 1 && letters.find(format) != std::string_view::npos;
  };
  const Code code = is_one_of("BHILQ")   ? Code::natural
                    : is_one_of("bhilq") ? Code::integer
                    : is_one_of("efd")   ? Code::real
                    : is_one_of("?")     ? Code::boolean
                                         : Code::other;
  return {code, static_cast<std::uint8_t>(8 * buffer.itemsize)};
}

/// Nothing if the object declines, as an array on a GPU does.
std::optional<Loan> borrow_buffer(nb::handle object) {
  struct Buffer : Py_buffer {
    ~Buffer() { PyBuffer_Release(this); }
  };
  if (PyObject_CheckBuffer(object.ptr()) == 0) return std::nullopt;
  const auto buffer = std::make_shared<Buffer>();
  if (PyObject_GetBuffer(object.ptr(), buffer.get(), PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  Array array = array_of(buffer->buf, number_of(*buffer), buffer->ndim, buffer->shape);
  if (buffer->strides != nullptr) std::copy_n(buffer->strides, array.rank, array.strides.begin());
  return Loan{.array = array, .is_writable = buffer->readonly == 0, .keeper = buffer};
}

bool is_on_gpu(DeviceType type) {
  if (type == DeviceType::cpu || type == DeviceType::cuda_host) return false;
  if (type == DeviceType::cuda || type == DeviceType::cuda_managed) return true;
  throw UsageError(fmt::format("the array is neither on the host nor on a CUDA GPU (DLPack's device type is {})",
                               static_cast<int>(type)));
}

/// Takes over the duty to call its deleter.
template <class Managed>
Loan adopt(Managed* managed) {
  Loan loan{.array = {}, .is_writable = true, .keeper = std::shared_ptr<Managed>(managed, [](Managed* done) {
                                                if (done->deleter != nullptr) done->deleter(done);
                                              })};
  if constexpr (std::is_same_v<Managed, dlpack::Versioned>) {
    if (managed->version.major != 1) throw UsageError(fmt::format("the array is of DLPack {}", managed->version.major));
    loan.is_writable = (managed->flags & Managed::read_only) == 0;
  }
  const dlpack::Tensor& tensor = managed->tensor;
  Array& array = loan.array = array_of(tensor.data, tensor.type, tensor.rank, tensor.shape);
  array.data += tensor.byte_offset;
  for (int axis = 0; axis < array.rank && tensor.strides != nullptr; ++axis) {
    array.strides[axis] = tensor.strides[axis] * (tensor.type.bits / 8);
  }
  if (is_on_gpu(tensor.device.type)) {
    array.memory = Memory::device;
    loan.place.gpu = tensor.device.id;
  }
  return loan;
}

template <class Managed>
Loan open_capsule(nb::handle capsule) {
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::capsule));
  if (managed == nullptr || PyCapsule_SetName(capsule.ptr(), Managed::used_capsule) != 0) throw nb::python_error();
  return adopt(managed);
}

/// PyTorch's way from 2.10 on, which calls no Python and tells the current stream.
std::optional<Loan> borrow_by_exchange(nb::handle object) {
  const nb::object capsule = nb::getattr(object.type(), imports().exchange_name, nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), dlpack::Exchange::capsule) == 0) return std::nullopt;
  const auto* exchange =
      static_cast<const dlpack::Exchange*>(PyCapsule_GetPointer(capsule.ptr(), dlpack::Exchange::capsule));
  while (exchange != nullptr && exchange->version.major != 1) exchange = exchange->older;
  if (exchange == nullptr) return std::nullopt;

  dlpack::Versioned* managed = nullptr;
  if (exchange->lend(object.ptr(), &managed) != 0) throw nb::python_error();
  Loan loan = adopt(managed);
  void* stream = nullptr;
  if (loan.place.gpu && exchange->current_stream(DeviceType::cuda, *loan.place.gpu, &stream) != 0) {
    throw nb::python_error();
  }
  loan.place.stream = stream_of(reinterpret_cast<std::intptr_t>(stream));
  return loan;
}

/// `__dlpack__` never tells its owner's stream, but CuPy's other protocol does. None if that does not either.
nb::object owners_stream(nb::handle object) {
  const nb::object interface = nb::getattr(object, "__cuda_array_interface__", nb::none());
  return interface.is_none() ? interface : interface.attr("get")("stream");
}

Loan borrow_by_capsule(nb::handle object) {
  const auto device = nb::cast<std::pair<int, int>>(object.attr("__dlpack_device__")());
  const bool has_stream = is_on_gpu(static_cast<DeviceType>(device.first));
  nb::object stream = has_stream ? owners_stream(object) : nb::none();
  const bool is_unknown = has_stream && stream.is_none();
  if (is_unknown) stream = nb::int_(dlpack::default_stream);

  nb::object capsule;
  try {
    capsule = object.attr("__dlpack__")("stream"_a = stream, "max_version"_a = nb::make_tuple(1, 0));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    capsule = object.attr("__dlpack__")("stream"_a = stream);  // It is older than DLPack 1.0.
  }
  const bool is_versioned = PyCapsule_IsValid(capsule.ptr(), dlpack::Versioned::capsule) != 0;
  Loan loan = is_versioned ? open_capsule<dlpack::Versioned>(capsule) : open_capsule<dlpack::Managed>(capsule);
  if (has_stream) loan.place.stream = stream_of(nb::cast<std::intptr_t>(stream));
  loan.place.is_owners_stream = !is_unknown;
  return loan;
}

/// On the default stream, since the one that made it may be gone.
Loan borrow_own(const DeviceArray& own) {
  own.use_on(nullptr);
  return {.array = own.array, .place = {own.block->gpu()}, .keeper = own.block};
}

std::optional<Pictures> pictures_in(Loan loan, const Description& description, bool is_batch) {
  if (is_batch && loan.array.shape[0] == 0) throw UsageError("the batch is empty");
  Array first = is_batch ? loan.array[0] : loan.array;
  const FrameType type = type_of(first, description);
  const std::optional<View> view = view_of(first, type);
  return view ? std::optional(Pictures{std::move(loan), type, *view}) : std::nullopt;
}

}  // namespace

Loan loan_of(nb::handle object) {
  if (std::optional<Loan> loan = borrow_buffer(object)) return *std::move(loan);
  if (nb::isinstance<DeviceArray>(object)) return borrow_own(nb::cast<const DeviceArray&>(object));
  if (std::optional<Loan> loan = borrow_by_exchange(object)) return *std::move(loan);
  if (nb::hasattr(object, "__dlpack__")) return borrow_by_capsule(object);
  throw UsageError(fmt::format("an array of NumPy, PyTorch, CuPy or another library with DLPack is needed, not {}",
                               nb::inst_name(object).c_str()));
}

View Pictures::operator[](std::int64_t index) const {
  View view = first;
  for (int plane = 0; plane < plane_count(type.format); ++plane)
    view.planes[plane].data += index * loan.array.strides[0];
  return view;
}

Pictures borrow_pictures(nb::handle object, const Description& description, bool is_batch) {
  if (object.type().is(imports().frame_class)) {
    const nb::object own = object.attr("_type");
    if (own.is_none()) throw UsageError("the frame holds something other than one picture");
    const auto type = nb::cast<FrameType>(own);
    return borrow_pictures(object.attr("value"), {description.format.value_or(type.format), type.colour}, is_batch);
  }
  if (std::optional<Pictures> pictures = pictures_in(loan_of(object), description, is_batch))
    return *std::move(pictures);
  // PyTorch's name for a compact copy, then that of NumPy and CuPy.
  for (const char* method : {"contiguous", "copy"}) {
    const nb::object compact = nb::getattr(object, method, nb::none());
    if (PyCallable_Check(compact.ptr()) == 0) continue;
    if (auto pictures = pictures_in(loan_of(compact()), description, is_batch)) return *std::move(pictures);
  }
  throw UsageError("the samples in each row of the array must follow each other; make a contiguous copy of it");
}

nb::tuple shape_of(const Array& array) {
  nb::list shape;
  for (int axis = 0; axis < array.rank; ++axis) shape.append(array.shape[axis]);
  return nb::tuple(shape);
}

nb::object new_numpy_array(const Array& like) {
  const bool is_narrow = like.number.bits == (like.number.code == Code::real ? 16 : 8);
  const char* letter = like.number.code == Code::integer ? "h"
                       : like.number.code == Code::real  ? (is_narrow ? "e" : "f")
                                                         : (is_narrow ? "B" : "H");
  return imports().numpy_empty(shape_of(like), letter);
}

}  // namespace framelane::python
