#pragma once

#include <memory>

#include "array.hpp"
#include "interpreter.hpp"
#include "streams.hpp"

namespace framelane::python {

/// A Python object's memory, ready for work on the place's stream. It must end with the GIL held.
struct Loan {
  Array array;
  Place place{};
  bool is_writable = false;
  std::shared_ptr<const void> keeper{};
};

/// Through the buffer protocol or DLPack, with no copy. Throws a UsageError for what is no array.
[[nodiscard]] Loan loan_of(nb::handle object);

/// A loan that is known to hold pictures that a pipeline can read.
struct Pictures {
  Loan loan;
  FrameType type;
  /// Of the only picture or, in a batch, the first.
  View first;

  [[nodiscard]] View operator[](std::int64_t index) const;
};

/// Also takes a reader's frame, which knows its format. An array whose rows have gaps in them is first copied by its
/// own library.
[[nodiscard]] Pictures borrow_pictures(nb::handle object, const Description& description, bool is_batch);

[[nodiscard]] nb::tuple shape_of(const Array& array);
/// With this one's shape and type of number.
[[nodiscard]] nb::object new_numpy_array(const Array& like);

}  // namespace framelane::python
