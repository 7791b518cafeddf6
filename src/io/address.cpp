#include "io/address.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "framelane/error.hpp"
#include "image/parse.hpp"

namespace framelane::io {
namespace {

constexpr std::string_view separator = "://";
constexpr std::string_view blanks = " \t\r\n";

/// A pasted address often has a blank or a line's end with it.
std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

bool is_made_of(std::string_view text, std::string_view marks) {
  return std::ranges::all_of(
      text, [&](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || marks.find(c) != marks.npos; });
}

}  // namespace

std::string scheme_of(std::string_view text) {
  text = trimmed(text);
  const std::string_view scheme = text.substr(0, text.find(separator));
  return scheme.size() < text.size() && is_made_of(scheme, "+-.") ? lower_case(scheme) : "";
}

bool is_rtsp(std::string_view text) { return scheme_of(text) == "rtsp" || scheme_of(text) == "rtsps"; }

Address Address::of(std::string_view text) {
  Address address{.scheme = scheme_of(text), .host = {}, .port = {}, .url = {}};
  const std::string_view rest = trimmed(text).substr(address.scheme.size() + separator.size());
  address.url = fmt::format("{}://{}", address.scheme, rest);
  std::string_view host = rest.substr(0, rest.find_first_of("/?#"));
  if (rest.find('@', host.size()) != std::string_view::npos) {
    throw UsageError(fmt::format(
        "the {}:// address can be read in two ways; in a password write %2F for /, %3F for ? and %23 for #, and in a "
        "path %40 for @",
        address.scheme));
  }
  host.remove_prefix(host.rfind('@') + 1);
  bool is_sound = true;
  if (const std::size_t colon = host.rfind(':'); colon != std::string_view::npos && !host.ends_with(']')) {
    const std::int64_t port = parse_integer(host.substr(colon + 1)).value_or(-1);
    is_sound = port >= 0 && port <= 65535;
    address.port = static_cast<int>(port);
    host = host.substr(0, colon);
  }
  const bool is_ipv6 = host.starts_with('[') && host.ends_with(']');
  address.host = lower_case(is_ipv6 ? host.substr(1, host.size() - 2) : host);
  if (!is_sound || !is_made_of(address.host, is_ipv6 ? ":.%" : "-._")) {
    throw UsageError(
        fmt::format("the {0}:// address is not of the form {0}://[USER:PASSWORD@]HOST[:PORT][/PATH]", address.scheme));
  }
  return address;
}

std::string Address::name() const {
  const std::string shown = host.find(':') == std::string::npos ? host : fmt::format("[{}]", host);
  return port ? fmt::format("{}://{}:{}", scheme, shown, *port) : fmt::format("{}://{}", scheme, shown);
}

void refuse_url(std::string_view path) {
  if (const std::string scheme = scheme_of(path); !scheme.empty()) {
    throw UsageError(fmt::format(
        "{}:// is not supported here; the network's addresses are rtsp:// for input or output, and http:// for output",
        scheme));
  }
  const std::string lower = lower_case(trimmed(path));
  const bool starts_like_one = lower.starts_with("rtsp:") || lower.starts_with("rtsps:") || lower.starts_with("http:");
  const std::size_t at = lower.rfind('@');
  const bool has_login = lower.find(':') < at && lower.find_first_of(":/", at) != std::string::npos;
  std::error_code absent;
  if (!(starts_like_one || has_login) || std::filesystem::exists(path, absent)) return;
  // A script that takes an address for a file puts a folder before it, and may drop one of its slashes.
  if (const std::size_t mark = lower.find(":/"); has_login && mark < at && lower.find('/') < mark) {
    throw UsageError("a name looks like an address with a folder before it");
  }
  if (!lower.starts_with("./") && !lower.starts_with('/')) {
    throw UsageError(
        "a name looks like an address that lacks its rtsp:// or http://; if it is a file, start it with ./");
  }
}

}  // namespace framelane::io
