#include <arpa/inet.h>
#include <fmt/format.h>
#include <httplib.h>
#include <unistd.h>

#include <array>
#include <deque>
#include <future>
#include <nlohmann/json.hpp>
#include <semaphore>

#include "preview/page/channel.hpp"
#include "preview/page/html.hpp"
#include "preview/preview.hpp"

namespace framelane::preview {
namespace {

using httplib::Request;
using httplib::Response;
using Handled = httplib::Server::HandlerResponse;

/// Each client has a thread, and some are kept for those that want no stream.
constexpr int most_streams = 32;
constexpr int threads = most_streams + 16;
/// A client that takes nothing for this long is let go. The end of the run may wait as long.
constexpr std::chrono::seconds patience{2};
/// A frame or so, which is then all that a slow client can be behind by.
constexpr int send_buffer_bytes = 256 << 10;
/// A browser shows a frame only when the next begins, so the newest is sent again if none follows.
constexpr Seconds repeat_interval{0.5};

std::string this_machine() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? io::Address::of(fmt::format("http://{}", name.data())).host
                                                        : "";
}

/// Another site can have a browser ask this server under the site's own name, but not under a number or under ours.
bool is_ours(const std::string& host_header, const std::string& listening_on) {
  try {
    const std::string host = io::Address::of("http://" + host_header).host;
    if (host.empty()) return false;
    in6_addr number{};
    return inet_pton(AF_INET, host.c_str(), &number) == 1 || inet_pton(AF_INET6, host.c_str(), &number) == 1 ||
           host == "localhost" || host == listening_on || host == this_machine() || host == this_machine() + ".local";
  } catch (const UsageError&) {
    return false;
  }
}

void refuse(Response& response, int status, const char* reason) {
  response.status = status;
  response.set_content(reason, "text/plain");
}

class Page final : public Preview {
 public:
  Page(Programme programme, Remote& remote, io::Context& context) : programme_(std::move(programme)), remote_(remote) {
    for (const Programme::Picture& picture : programme_.pictures) channels_.emplace_back(*picture.outlet);
    io::Address address = programme_.pictures.front().outlet->address.value();
    if (address.host.empty()) address.host = "127.0.0.1";
    configure(address.host);
    const int port = address.port.value_or(80);
    errno = 0;
    address.port = port == 0                                  ? server_.bind_to_any_port(address.host)
                   : server_.bind_to_port(address.host, port) ? port
                                                              : -1;
    if (address.port < 0) {
      address.port = port;
      throw Error(fmt::format("cannot listen on {}: {}", address.name(),
                              errno != 0 ? std::generic_category().message(errno) : "there is no such host"));
    }
    listener_ = std::async(std::launch::async, [this] {
      io::fail_writes_without_signals();
      server_.listen_after_bind();
    });
    context.note(fmt::format("the page is at {}/", address.name()));
  }

  ~Page() override {
    for (Channel& channel : channels_) channel.close();
    // A server that has not yet begun to listen cannot be stopped.
    while (!server_.is_running() && listener_.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready)
      continue;
    server_.stop();
  }

  std::unique_ptr<io::Sink> make_sink(std::size_t picture) override { return channels_[picture].make_sink(); }

 private:
  void configure(const std::string& host) {
    server_.new_task_queue = [] { return new httplib::ThreadPool(threads); };
    // The library's own options would let a second run share the port unnoticed.
    server_.set_socket_options([](socket_t socket) {
      const int yes = 1;
      std::ignore = setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
      std::ignore = setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &send_buffer_bytes, sizeof send_buffer_bytes);
    });
    server_.set_tcp_nodelay(true).set_keep_alive_max_count(1).set_keep_alive_timeout(patience.count());
    server_.set_read_timeout(patience).set_write_timeout(patience).set_payload_max_length(0);
    server_.set_default_headers({{"Cache-Control", "no-store"},
                                 {"Cross-Origin-Resource-Policy", "same-origin"},
                                 {"X-Content-Type-Options", "nosniff"},
                                 {"X-Frame-Options", "DENY"}});
    server_.set_pre_routing_handler([host](const Request& request, Response& response) {
      if (is_ours(request.get_header_value("Host"), host)) return Handled::Unhandled;
      refuse(response, 403, "Ask for this page by the machine's address, or by the name that it was started with.\n");
      return Handled::Handled;
    });
    server_.Get("/", [](const Request&, Response& response) {
      response.set_content(page_html.data(), page_html.size(), "text/html; charset=utf-8");
    });
    server_.Get(R"(/figures\.json)", [this](const Request&, Response& response) {
      response.set_content(figures().dump(-1, ' ', false, nlohmann::json::error_handler_t::replace),
                           "application/json");
    });
    for (std::size_t i = 0; i < channels_.size(); ++i) {
      server_.Get(fmt::format(R"(/stream/{}\.mjpeg)", i),
                  [this, i](const Request&, Response& response) { stream(channels_[i], response); });
    }
  }

  [[nodiscard]] nlohmann::json figures() const {
    const Progress progress = remote_.progress();
    nlohmann::json outputs = nlohmann::json::array();
    for (const OutputReport& output : progress.outputs) {
      const auto us = [](Seconds time) { return std::llround(time.count() * 1e6); };
      const Latency& latency = output.latency;
      outputs.push_back(
          {{"name", output.name},
           {"frames", output.frames},
           {"dropped", output.dropped.total()},
           {"latency_us", {{"p50", us(latency.p50)}, {"p99", us(latency.p99)}, {"max", us(latency.max)}}}});
    }
    std::vector<std::string> pictures;
    for (const Programme::Picture& picture : programme_.pictures) pictures.push_back(picture.outlet->name);
    return {{"input", programme_.title},
            {"pipeline", remote_.tuning()->script.text},
            {"seconds", progress.elapsed.count()},
            {"frames_in", progress.frames_in},
            {"outputs", outputs},
            {"pictures", pictures},
            {"notes", progress.notes}};
  }

  void stream(Channel& channel, Response& response) {
    if (!free_streams_.try_acquire()) return refuse(response, 503, "Too many are watching.\n");
    const std::shared_ptr<void> place(nullptr, [this](void*) { free_streams_.release(); });
    response.set_content_provider(
        "multipart/x-mixed-replace; boundary=frame",
        [this, &channel, place, seen = std::int64_t{0}](std::size_t, httplib::DataSink& client) mutable {
          return send_next(channel, seen, client);
        });
  }

  bool send_next(Channel& channel, std::int64_t& seen, httplib::DataSink& client) noexcept {
    try {
      const Channel::File file = channel.next(seen, repeat_interval);
      if (!file) return client.is_writable();
      const std::string head =
          fmt::format("--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n", file->size());
      return client.write(head.data(), head.size()) &&
             client.write(reinterpret_cast<const char*>(file->data()), file->size()) && client.write("\r\n", 2);
    } catch (...) {
      remote_.fail(std::current_exception());
      return false;
    }
  }

  Programme programme_;
  Remote& remote_;
  std::deque<Channel> channels_;
  std::counting_semaphore<> free_streams_{most_streams};
  httplib::Server server_;
  std::future<void> listener_;
};

}  // namespace

std::unique_ptr<Preview> open_page(Programme programme, Remote& remote, io::Context& context) {
  return std::make_unique<Page>(std::move(programme), remote, context);
}

}  // namespace framelane::preview
