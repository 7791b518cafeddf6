#include "preview/preview.hpp"

namespace framelane::preview {

#ifndef FRAMELANE_WINDOW
constexpr const char* no_window = "this framelane has no window; build it with -DFRAMELANE_WINDOW=ON";

std::unique_ptr<Preview> open_window(Programme, std::optional<int>, Remote&, io::Context&) { throw Error(no_window); }
std::string describe_display() { throw Error(no_window); }
#endif

#ifndef FRAMELANE_PAGE
std::unique_ptr<Preview> open_page(Programme, Remote&, io::Context&) {
  throw Error("this framelane serves no page; build it with -DFRAMELANE_PAGE=ON");
}
#endif

Previews::Previews(std::span<const std::unique_ptr<io::Outlet>> outlets, const std::string& title,
                   std::optional<int> gpu, Remote& remote, io::Context& context) {
  std::map<std::string, Programme> by_address;
  for (std::size_t i = 0; i < outlets.size(); ++i) {
    io::Outlet& outlet = *outlets[i];
    if (!outlet.kind->is_preview()) continue;
    Programme& programme = by_address[outlet.address ? outlet.address->name() : ""];
    programme.title = title;
    programme.pictures.push_back({&outlet, i});
  }
  for (const auto& [address, programme] : by_address) {
    previews_.push_back(address.empty() ? open_window(programme, gpu, remote, context)
                                        : open_page(programme, remote, context));
    for (std::size_t i = 0; i < programme.pictures.size(); ++i) {
      places_[programme.pictures[i].outlet] = {previews_.back().get(), i};
    }
  }
}

bool Previews::takes_device_memory(const io::Outlet& outlet) const {
  return places_.contains(&outlet) && places_.at(&outlet).first->takes_device_memory();
}

std::unique_ptr<io::Sink> Previews::make_sink(const io::Outlet& outlet) const {
  const auto [preview, picture] = places_.at(&outlet);
  return preview->make_sink(picture);
}

}  // namespace framelane::preview
