#include "io/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <system_error>
#include <thread>
#include <utility>

namespace framelane::io {
namespace {

constexpr int stop_check_ms = 50;

[[noreturn]] void throw_errno(std::string_view verb, std::string_view name) {
  const std::string reason = std::generic_category().message(errno);
  throw Error(fmt::format("cannot {} {}: {}", verb, name, reason));
}

/// One wait for a reader.
class Stall {
 public:
  /// Without a context it may last for ever.
  Stall(Context* live, std::string name) : live_(live), name_(std::move(name)) {}

  void check() {
    constexpr std::chrono::seconds patience{3};
    if (live_ == nullptr || !live_->stopped()) since_ = std::chrono::steady_clock::now();
    if (std::chrono::steady_clock::now() - since_ < patience) return;
    live_->note(fmt::format("nothing is reading {}, so the frames that were waiting for it are dropped", name_));
    throw Stopped();
  }

 private:
  Context* live_;
  std::string name_;
  std::chrono::steady_clock::time_point since_ = std::chrono::steady_clock::now();
};

/// Calls `move(iovecs, count)` until all the pieces are done or it returns zero. Returns the bytes moved.
template <class Move>
std::size_t transfer(std::span<const Bytes> pieces, Move move) {
  std::size_t total = 0;
  std::size_t done = 0;  // Of the first piece.
  while (!pieces.empty()) {
    std::array<iovec, 512> batch{};
    const std::size_t count = std::min(batch.size(), pieces.size());
    for (std::size_t i = 0; i < count; ++i) batch[i] = {pieces[i].data(), pieces[i].size()};
    batch[0] = {pieces[0].data() + done, pieces[0].size() - done};
    const std::size_t moved = move(batch.data(), static_cast<int>(count));
    if (moved == 0) break;
    total += moved;
    for (done += moved; !pieces.empty() && done >= pieces[0].size(); pieces = pieces.subspan(1)) {
      done -= pieces[0].size();
    }
  }
  return total;
}

}  // namespace

File::File(int descriptor, std::string name, const Context* context, std::stop_token stop)
    : descriptor_(descriptor), name_(std::move(name)), context_(context), stop_(std::move(stop)) {
  if (descriptor_ < 0) fail("open");
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      name_(std::move(other.name_)),
      context_(other.context_),
      live_(other.live_),
      stop_(std::move(other.stop_)) {}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const std::string& path, const Context& context, std::stop_token stop) {
  if (path == "-") return {fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input", &context, std::move(stop)};
  // Without O_NONBLOCK, opening a named pipe would wait for its writer where nothing can stop it.
  return {::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), path, &context, std::move(stop)};
}

std::optional<File> File::create(const std::filesystem::path& path, std::filesystem::perms most) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, static_cast<int>(most) & 0666);
  if (descriptor >= 0) return File(descriptor, path);
  if (errno != EEXIST) throw_errno("create", path.native());
  return std::nullopt;
}

File File::attach(const std::filesystem::path& path, Context& context) {
  Stall stall(context.is_live() ? &context : nullptr, path);
  while (true) {
    // A named pipe without a reader refuses this, and would hold any other attempt where nothing can stop it.
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor >= 0 || errno != ENXIO || !std::filesystem::is_fifo(path)) {
      File file(descriptor, path);
      if (context.is_live()) file.live_ = &context;
      return file;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    stall.check();
  }
}

File File::standard_output(Context& context) {
  File file(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "standard output");
  if (context.is_live() && !file.size()) file.live_ = &context;
  return file;
}

std::optional<std::int64_t> File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("examine");
  return S_ISREG(status.st_mode) ? std::optional<std::int64_t>(status.st_size) : std::nullopt;
}

bool File::is_terminal() const { return isatty(descriptor_) != 0; }

void File::wait_for_data() const {
  pollfd wanted{.fd = descriptor_, .events = POLLIN, .revents = 0};
  while (true) {
    const int ready = poll(&wanted, 1, stop_check_ms);
    if (ready > 0) return;
    if (ready < 0 && errno != EINTR) fail("read");
    if (context_->stopped() || stop_.stop_requested()) throw Stopped();
  }
}

std::size_t File::read_some(Bytes buffer) {
  const iovec part{buffer.data(), buffer.size()};
  return read_parts(&part, 1);
}

std::size_t File::read(const View& frame, const std::array<Bytes, 3>& padding) {
  list_rows(frame, padding);
  return transfer(rows_, [&](const iovec* parts, int count) { return read_parts(parts, count); });
}

std::size_t File::read_parts(const iovec* parts, int count) {
  while (true) {
    wait_for_data();
    const ssize_t bytes = readv(descriptor_, parts, count);
    if (bytes >= 0) return bytes;
    if (errno != EINTR && errno != EAGAIN) fail("read");
  }
}

void File::write(const View& frame) {
  list_rows(frame, {});
  write_pieces(rows_);
}

void File::wait_for_room() const {
  pollfd wanted{.fd = descriptor_, .events = POLLOUT, .revents = 0};
  for (Stall stall(live_, name_);; stall.check()) {
    const int ready = poll(&wanted, 1, stop_check_ms);
    if (ready > 0) return;
    if (ready < 0 && errno != EINTR) fail("write");
  }
}

void File::write_pieces(std::span<const Bytes> pieces) {
  // Standard output is shared, so it cannot be made non-blocking. It takes this much at once when it has any room.
  const bool must_not_block = live_ != nullptr && (fcntl(descriptor_, F_GETFL) & O_NONBLOCK) == 0;
  transfer(pieces, [&](const iovec* parts, int count) -> std::size_t {
    for (bool waits = must_not_block;; waits = true) {
      if (waits) wait_for_room();
      const ssize_t bytes = must_not_block
                                ? ::write(descriptor_, parts->iov_base, std::min<std::size_t>(parts->iov_len, PIPE_BUF))
                                : writev(descriptor_, parts, count);
      if (bytes >= 0) return bytes;
      if (errno != EINTR && errno != EAGAIN) fail("write");
    }
  });
}

void File::write(std::span<const std::uint8_t> bytes) {
  const Bytes piece(const_cast<std::uint8_t*>(bytes.data()), bytes.size());  // An iovec is never const.
  write_pieces({&piece, 1});
}

void File::write(std::string_view text) {
  write(std::span(reinterpret_cast<const std::uint8_t*>(text.data()), text.size()));
}

std::int64_t File::seek(std::int64_t offset, int whence) { return lseek(descriptor_, offset, whence); }

void File::reserve(std::int64_t length) {
  const std::int64_t held = size().value_or(length);
  if (held >= length || fallocate(descriptor_, 0, held, length - held) == 0) return;
  // Any other failure only means that nothing is promised.
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) fail("write");
}

void File::truncate(std::int64_t length) {
  if (size() > length && ftruncate(descriptor_, length) != 0) fail("write");
}

void File::sync() {
  if (fsync(descriptor_) != 0) fail("write");
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail("write");
}

void File::fail(std::string_view verb) const { throw_errno(verb, name_); }

void File::list_rows(const View& frame, const std::array<Bytes, 3>& padding) {
  rows_.clear();
  for (int p = 0; p < plane_count(frame.type.format); ++p) {
    const PlaneShape shape = plane_shape(frame.type, p);
    for (int y = 0; y < shape.rows; ++y) {
      rows_.emplace_back(frame.planes[p].data + y * frame.planes[p].stride, shape.row_bytes);
      if (!padding[p].empty()) rows_.push_back(padding[p]);
    }
  }
}

std::optional<FileId> file_id(const std::filesystem::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileId{status.st_dev, status.st_ino};
}

void fail_writes_without_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace framelane::io
