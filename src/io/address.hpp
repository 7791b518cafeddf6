#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Network addresses. Any part of one but its scheme, host and port may be a secret, and is never shown.
namespace framelane::io {

struct Address {
  /// In lower case.
  std::string scheme;
  /// Without the brackets of IPv6. It may be empty.
  std::string host;
  std::optional<int> port;
  /// For FFmpeg alone.
  std::string url;

  /// Throws a UsageError for an address that could be read in two ways.
  [[nodiscard]] static Address of(std::string_view text);
  /// Such as `rtsp://camera:554`.
  [[nodiscard]] std::string name() const;
};

/// What comes before `://`, in lower case. Empty if the text is no URL.
[[nodiscard]] std::string scheme_of(std::string_view text);
[[nodiscard]] bool is_rtsp(std::string_view text);
/// Throws a UsageError for a URL, or what looks like a mistyped one, where a file's name belongs.
void refuse_url(std::string_view path);

}  // namespace framelane::io
