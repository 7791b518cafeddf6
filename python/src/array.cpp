#include "array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "framelane/error.hpp"

namespace framelane::python {
namespace {

using Code = dlpack::DataType::Code;

constexpr dlpack::DataType byte{Code::natural, 8};
constexpr dlpack::DataType word{Code::natural, 16};

enum class Order : std::uint8_t {
  rows,         ///< H×W, where W counts bytes if samples are packed.
  interleaved,  ///< H×W×C.
  planes,       ///< C×H×W.
  stacked,      ///< The rows of luma and then those of subsampled chroma, in one two-dimensional array, as OpenCV's.
};

struct Form {
  Order order;
  dlpack::DataType number;
  int channels = 1;
};

/// Four pixels are whole groups in every packing, and two rows are whole in every subsampling.
constexpr Size cell{4, 2};

std::int64_t row_bytes(Format format, int width) {
  return static_cast<std::int64_t>(plane_shape({format, {width, 1}}, 0).row_bytes);
}

Form form_of(Format format) {
  using enum Format;
  using enum Order;
  // clang-format off
  switch (format) {
    case rgb24: case bgr24:                     return {interleaved, byte, 3};
    case rgb0: case bgr0: case rgba: case bgra: return {interleaved, byte, 4};
    case yuyv422: case uyvy422:                 return {interleaved, byte, 2};
    case rgb48le:                               return {interleaved, word, 3};
    case rgba64le:                              return {interleaved, word, 4};
    case rgbs16:                                return {interleaved, {Code::integer, 16}, 3};
    case gbrp: case yuv444p:                    return {planes, byte, 3};
    case yuv444p10le:                           return {planes, word, 3};
    case grayf16: case rgbpf16:                 return {planes, {Code::real, 16}, plane_count(format)};
    case grayf32: case rgbpf32:                 return {planes, {Code::real, 32}, plane_count(format)};
    case nv12: case yuv420p: case yuv422p:      return {stacked, byte};
    case p010le: case yuv420p10le: case yuv422p10le: return {stacked, word};
    case grays16:                               return {rows, {Code::integer, 16}};
    default:                                    return {rows, row_bytes(format, cell.width) == 2 * cell.width ? word : byte};
  }
  // clang-format on
}

/// The rows of a stacked array for each two of the picture: 3 or 4.
std::int64_t stacked_rows(Format format) {
  return static_cast<std::int64_t>(packed_bytes({format, cell})) / row_bytes(format, cell.width);
}

bool has_array(const FrameType& type, const Form& form) {
  if (form.order != Order::stacked && form.channels != 2) return true;
  return type.size.width % 2 == 0 && (type.size.height % 2 == 0 || stacked_rows(type.format) == 4);
}

void drop_axis(Array& array, int axis) {
  for (Array::Axes* axes : {&array.shape, &array.strides}) {
    std::shift_left(axes->begin() + axis, axes->end(), 1);
    axes->back() = 0;
  }
  --array.rank;
}

Format usual_format(const Array& array, bool channels_first) {
  const bool is_deep = array.number == word;
  if (!is_deep && array.number != byte) {
    throw UsageError(fmt::format("a picture is uint8 or uint16, and this array is {}", name(array)));
  }
  if (array.rank == 2) return is_deep ? Format::gray16le : Format::gray;
  if (channels_first) return Format::gbrp;
  if (array.rank == 3 && array.shape[2] == 3) return is_deep ? Format::rgb48le : Format::rgb24;
  if (array.rank == 3 && array.shape[2] == 4) return is_deep ? Format::rgba64le : Format::rgba;
  throw UsageError(fmt::format(
      "a picture is HxW, HxWx3 or HxWx4 unless format= or layout=\"chw\" says otherwise, and this array is {}",
      name(array)));
}

/// What the size would be if the array had the form.
Size size_of(const Array& array, Format format, const Form& form) {
  const int first = form.order == Order::planes ? 1 : 0;
  std::int64_t height = array.shape[first];
  std::int64_t width = array.shape[first + 1];
  if (form.order == Order::stacked) height = height * 2 / stacked_rows(format);
  if (form.order == Order::rows) width = width * (form.number.bits / 8) * cell.width / row_bytes(format, cell.width);
  return {static_cast<int>(std::min<std::int64_t>(width, INT32_MAX / 8)),
          static_cast<int>(std::min<std::int64_t>(height, INT32_MAX / 8))};
}

std::string shape_in_words(Format format, const Form& form) {
  if (form.order == Order::interleaved) return fmt::format("HxWx{}", form.channels);
  if (form.order == Order::planes) return fmt::format("{}xHxW", form.channels);
  if (form.order == Order::stacked)
    return stacked_rows(format) == 3 ? "(3H/2)xW, with even W," : "(2H)xW, with even W,";
  const std::int64_t bytes = row_bytes(format, cell.width);
  return bytes == 5 ? "Hx(5W/4)" : bytes == 6 ? "Hx(3W/2)" : "HxW";
}

}  // namespace

Array Array::operator[](std::int64_t index) const {
  Array part = *this;
  part.data += index * strides[0];
  drop_axis(part, 0);
  return part;
}

std::size_t Array::make_compact() {
  std::int64_t bytes = number.bits / 8;
  for (int axis = rank - 1; axis >= 0; --axis) {
    strides[axis] = bytes;
    bytes *= shape[axis];
  }
  return bytes;
}

bool may_share_memory(const Array& a, const Array& b) {
  const auto span_of = [](const Array& array) {
    auto first = reinterpret_cast<std::intptr_t>(array.data);
    std::intptr_t end = first + array.number.bits / 8;
    for (int axis = 0; axis < array.rank; ++axis) {
      (array.strides[axis] < 0 ? first : end) += (array.shape[axis] - 1) * array.strides[axis];
    }
    return std::pair{first, end};
  };
  return span_of(a).first < span_of(b).second && span_of(b).first < span_of(a).second;
}

std::string name(dlpack::DataType number) {
  if (number.code == Code::boolean) return "bool";
  if (number.code > Code::real || number.lanes != 1) return "of another type";
  return fmt::format("{}{}", std::array{"int", "uint", "float"}[static_cast<int>(number.code)], number.bits);
}

std::string name(const Array& array) {
  return fmt::format("{} {}", fmt::join(std::span(array.shape).first(array.rank), "x"), name(array.number));
}

Array array_for(const FrameType& type, std::optional<std::int64_t> count) {
  const Form form = form_of(type.format);
  if (!has_array(type, form)) {
    throw UsageError(
        fmt::format("an array cannot hold {}, whose size is odd; convert it to rgb24 or yuv444p", name(type)));
  }
  const auto [width, height] = type.size;
  Array array{.number = form.number};
  const auto add = [&](auto... lengths) { ((array.shape[array.rank++] = lengths), ...); };
  if (count) add(*count);
  if (form.order == Order::rows) add(height, row_bytes(type.format, width) / (form.number.bits / 8));
  if (form.order == Order::interleaved) add(height, width, form.channels);
  if (form.order == Order::planes) add(form.channels, height, width);
  if (form.order == Order::stacked) add(height * stacked_rows(type.format) / 2, width);
  return array;
}

FrameType type_of(Array& array, const Description& description) {
  const int channel_axis = description.channels_first ? 0 : 2;
  const bool may_be_grey = !description.format || form_of(*description.format).order == Order::rows;
  if (array.rank == 3 && array.shape[channel_axis] == 1 && may_be_grey) drop_axis(array, channel_axis);

  Format format = description.format ? *description.format : usual_format(array, description.channels_first);
  if (description.channels_first && format == Format::rgb24) format = Format::gbrp;
  const Form form = form_of(format);
  if (description.channels_first && form.order == Order::interleaved) {
    throw UsageError(fmt::format("with layout=\"chw\" the planes are R, G and B in uint8, not {}", name(format)));
  }
  const FrameType type{format, size_of(array, format, form), description.colour};
  if (!has_array(type, form) || !array.is_like(array_for(type))) {
    throw UsageError(fmt::format("{} is {} {}, and this array is {}", name(format), shape_in_words(format, form),
                                 name(form.number), name(array)));
  }
  return type;
}

std::optional<View> view_of(const Array& array, const FrameType& type) {
  const Order order = form_of(type.format).order;
  const int row_axis = order == Order::planes ? 1 : 0;
  std::int64_t row = array.number.bits / 8;
  for (int axis = array.rank - 1; axis > row_axis; --axis) {
    if (array.shape[axis] > 1 && array.strides[axis] != row) return std::nullopt;
    row *= array.shape[axis];
  }
  const std::int64_t stride = array.shape[row_axis] > 1 ? array.strides[row_axis] : row;
  if (std::abs(stride) < row) return std::nullopt;

  const int planes = plane_count(type.format);
  if (order == Order::stacked && planes == 3) {  // A row of the array holds two of chroma.
    return stride == row ? std::optional(View::of(type, array.data, 0, array.memory)) : std::nullopt;
  }
  const std::int64_t between_planes = order == Order::planes ? array.strides[0] : stride * type.size.height;
  View view{.type = type, .memory = array.memory};
  for (int plane = 0; plane < planes; ++plane) view.planes[plane] = {array.data + plane * between_planes, stride};
  // An array's planes are R, G and B, as every array library has them.
  if (type.format == Format::gbrp) std::rotate(view.planes.begin(), view.planes.begin() + 1, view.planes.end());
  return view;
}

void copy_pictures(const Array& from, const Array& to, const FrameType& type) {
  if (from.rank == array_for(type).rank) return copy(view_of(from, type).value(), view_of(to, type).value());
  for (std::int64_t i = 0; i < from.shape[0]; ++i) copy_pictures(from[i], to[i], type);
}

}  // namespace framelane::python
