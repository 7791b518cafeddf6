#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "framelane/frame.hpp"
#include "io/context.hpp"

struct iovec;

namespace framelane::io {

using Bytes = std::span<std::uint8_t>;

/// An open file, pipe or device, unbuffered. Every failure is an Error with the file's name and the system's reason.
class File {
 public:
  /// `-` is standard input. A read that is waiting throws Stopped once the context is stopped, or `stop` asks.
  [[nodiscard]] static File open(const std::string& path, const Context& context, std::stop_token stop = {});
  /// A new file, or nothing if the name is taken. It has no permission that `most` lacks.
  [[nodiscard]] static std::optional<File> create(const std::filesystem::path& path, std::filesystem::perms most);
  /// An existing pipe or device, for writing. Once a live run has been stopped, one that takes nothing for some seconds
  /// is given up with a note, by throwing Stopped.
  [[nodiscard]] static File attach(const std::filesystem::path& path, Context& context);
  [[nodiscard]] static File standard_output(Context& context);

  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The length of a regular file. Nothing else has one, or can seek.
  [[nodiscard]] std::optional<std::int64_t> size() const;
  [[nodiscard]] bool is_terminal() const;

  /// Reads what is there, up to the buffer's size. Zero means the end.
  [[nodiscard]] std::size_t read_some(Bytes buffer);
  /// Fills a host frame's rows in order, and `padding[p]` after each row of plane p. Returns the bytes read, which
  /// fall short only at the end of the file.
  [[nodiscard]] std::size_t read(const View& frame, const std::array<Bytes, 3>& padding);
  /// Writes a host frame's rows in order, with no padding.
  void write(const View& frame);
  void write(std::span<const std::uint8_t> bytes);
  void write(std::string_view text);
  /// `whence` is lseek's. Returns the new position, or -1 if there is no such place.
  [[nodiscard]] std::int64_t seek(std::int64_t offset, int whence);

  /// Lengthens a regular file, so that writes up to there cannot fail for lack of room. Some file systems cannot.
  void reserve(std::int64_t length);
  void truncate(std::int64_t length);

  /// Waits until what was written is on the disk.
  void sync();
  /// Some file systems report a full disk only here.
  void close();

 private:
  File(int descriptor, std::string name, const Context* context = nullptr, std::stop_token stop = {});

  void list_rows(const View& frame, const std::array<Bytes, 3>& padding);
  void write_pieces(std::span<const Bytes> pieces);
  void wait_for_room() const;
  void wait_for_data() const;
  std::size_t read_parts(const iovec* parts, int count);
  [[noreturn]] void fail(std::string_view verb) const;

  int descriptor_;
  std::string name_;
  const Context* context_;
  /// Set if it may be given up.
  Context* live_ = nullptr;
  std::stop_token stop_;
  std::vector<Bytes> rows_;
};

/// What all the names of one file have in common: its device and its number there.
using FileId = std::pair<std::uint64_t, std::uint64_t>;
/// Nothing unless the path leads to a regular file.
[[nodiscard]] std::optional<FileId> file_id(const std::filesystem::path& path);

/// Makes a closed pipe or a size limit fail this thread's writes, where a signal would end the process.
void fail_writes_without_signals();

}  // namespace framelane::io
