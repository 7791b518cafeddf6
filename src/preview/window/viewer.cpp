#include "preview/window/viewer.hpp"

#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "preview/window/gl.hpp"
#include "preview/window/sliders.hpp"

namespace framelane::preview {
namespace {

constexpr float bar_height = 36;
constexpr float panel_width = 320;
constexpr float gap = 8;
constexpr float most_screen_pixels_a_pixel = 64;
constexpr Seconds figures_interval{0.5};

/// An ImGui window that is fixed in place.
class Region {
 public:
  Region(const char* name, Rectangle area, ImGuiWindowFlags flags = ImGuiWindowFlags_None) {
    ImGui::SetNextWindowPos({area.x, area.y});
    ImGui::SetNextWindowSize({area.width, area.height});
    ImGui::Begin(name, nullptr,
                 flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() { ImGui::End(); }
};

float shown_width(const Texture& texture) {
  return static_cast<float>(texture.type.size.width * texture.tags.aspect.value());
}

std::string value_of(const View& pixel) {
  const std::uint8_t* bytes = pixel.planes[0].data;
  if (pixel.type.format == Format::rgb0) return fmt::format("R {} G {} B {}", bytes[0], bytes[1], bytes[2]);
  return std::to_string(pixel.type.format == Format::gray ? bytes[0] : bytes[0] | bytes[1] << 8);
}

/// In the current folder, under a name that is not taken. Returns that name.
std::string save_as_png(const Frame& frame, const io::Tags& tags) {
  const io::Picture picture{Pipeline("", {.outputs = {io::sink_kind(".png").takes}})(frame), tags};
  for (int attempt = 1;; ++attempt) {
    std::string name = fmt::format("frame-{:06}{}.png", tags.index, attempt > 1 ? fmt::format("-{}", attempt) : "");
    if (std::optional<io::File> file = io::File::create(name, std::filesystem::perms::all)) {
      file->write(io::encode_still(io::StillCodec::png, picture, name));
      file->close();
      return name;
    }
  }
}

}  // namespace

Viewer::Viewer(const Programme& programme, std::deque<Pane>& panes, Remote& remote, io::Context& context)
    : programme_(programme),
      panes_(panes),
      remote_(remote),
      context_(context),
      shown_(panes.size()),
      rates_(panes.size()) {}

void Viewer::press(int key) {
  if (ImGui::GetIO().WantTextInput || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) return;
  if (key == GLFW_KEY_ESCAPE) remote_.stop();
  if (key == GLFW_KEY_SPACE) remote_.pause(!remote_.is_paused());
  if (key == GLFW_KEY_RIGHT) remote_.step();
  if (key == GLFW_KEY_0) zoom_to(1);
  if (key == GLFW_KEY_1) zoom_to(1 / shown_.front().fit);
  if (key == GLFW_KEY_S) save();
}

void Viewer::show(Size framebuffer) {
  update_figures();
  const ImVec2 whole = ImGui::GetIO().DisplaySize;
  const std::shared_ptr<const Tuning> tuning = remote_.tuning();
  const float left = has_parameters(*tuning) ? panel_width : 0;
  const float height = whole.y - 2 * bar_height;
  if (left > 0) show_panel(*tuning, {0, bar_height, left, height});
  show_pictures({left, bar_height, whole.x - left, height}, framebuffer);
  show_buttons({0, 0, whole.x, bar_height});
  show_status({0, whole.y - bar_height, whole.x, bar_height});
}

void Viewer::show_buttons(Rectangle area) {
  const Region bar("buttons", area, ImGuiWindowFlags_NoScrollbar);
  const std::array<std::pair<const char*, int>, 5> buttons{
      {{remote_.is_paused() ? "Play  (space)" : "Pause (space)", GLFW_KEY_SPACE},
       {"Step (right)", GLFW_KEY_RIGHT},
       {"Fit (0)", GLFW_KEY_0},
       {"1:1 (1)", GLFW_KEY_1},
       {"Save (S)", GLFW_KEY_S}}};
  for (const auto& [label, key] : buttons) {
    if (ImGui::Button(label)) press(key);
    ImGui::SameLine();
  }
  ImGui::Text(" %.0f%%  %s", 100.0 * zoom_ * shown_.front().fit, pixel_.c_str());
}

void Viewer::show_panel(const Tuning& tuning, Rectangle area) {
  const Region panel("steps", area);
  ImGui::PushItemWidth(panel_width / 2);
  const std::optional<Change> change = show_sliders(tuning);
  ImGui::PopItemWidth();
  try {
    if (change) remote_.set(change->setting, change->value);
    if (change) message_.clear();
  } catch (const UsageError& error) {
    const std::string_view words = error.what();
    message_ = words.substr(0, words.find('\n'));
  }
  ImGui::Separator();
  ImGui::TextWrapped("%s", tuning.script.text.c_str());
}

void Viewer::show_status(Rectangle area) const {
  const Region bar("status", area, ImGuiWindowFlags_NoScrollbar);
  for (std::size_t i = 0; i < figures_.outputs.size(); ++i) {
    if (std::ranges::count(programme_.pictures, i, &Programme::Picture::output) > 0) continue;
    const OutputReport& output = figures_.outputs[i];
    ImGui::TextUnformatted(
        fmt::format("{}: {} frames, {} dropped   ", output.name, output.frames, output.dropped.total()).c_str());
    ImGui::SameLine();
  }
  ImGui::TextUnformatted(message_.c_str());
}

void Viewer::show_pictures(Rectangle area, Size framebuffer) {
  const Region pictures(
      "pictures", area,
      ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  const float caption_height = 2 * ImGui::GetTextLineHeightWithSpacing();
  const float width = std::floor((area.width - gap) / static_cast<float>(shown_.size())) - gap;
  const float height = area.height - caption_height - 2 * gap;
  const float density = ImGui::GetIO().DisplayFramebufferScale.x;
  pixel_.clear();
  for (std::size_t i = 0; i < shown_.size() && width > 0 && height > 0; ++i) {
    Shown& shown = shown_[i];
    shown.texture = panes_[i].newest();
    shown.area = {area.x + gap + static_cast<float>(i) * (width + gap), area.y + gap + caption_height, width, height};
    ImGui::SetCursorScreenPos({shown.area.x, area.y + gap});
    ImGui::TextUnformatted(caption(i).c_str());
    if (shown.texture == nullptr) continue;

    shown.fit =
        std::min(width / shown_width(*shown.texture), height / static_cast<float>(shown.texture->type.size.height));
    ImGui::SetCursorScreenPos({shown.area.x, shown.area.y});
    ImGui::InvisibleButton(std::to_string(i).c_str(), {width, height});
    follow_mouse(shown);
    painter_.draw(*shown.texture, part_in_view(shown),
                  {shown.area.x * density, shown.area.y * density, width * density, height * density},
                  framebuffer.height);
  }
}

Rectangle Viewer::part_in_view(const Shown& shown) const {
  const auto columns = static_cast<float>(shown.texture->type.size.width);
  const auto rows = static_cast<float>(shown.texture->type.size.height);
  const float width = shown.area.width / (shown.fit * zoom_) * columns / shown_width(*shown.texture);
  const float height = shown.area.height / (shown.fit * zoom_);
  // A screen pixel's centre must not fall between two of the picture's.
  constexpr float nudge = 1.0F / 256;
  return {centre_[0] * columns - width / 2 + nudge, centre_[1] * rows - height / 2 + nudge, width, height};
}

/// For the item that covers the picture.
void Viewer::follow_mouse(const Shown& shown) {
  const ImGuiIO& mouse = ImGui::GetIO();
  const Size size = shown.texture->type.size;
  const auto under_mouse = [&] {
    const Rectangle part = part_in_view(shown);
    return ImVec2{part.x + (mouse.MousePos.x + 0.5F - shown.area.x) * part.width / shown.area.width,
                  part.y + (mouse.MousePos.y + 0.5F - shown.area.y) * part.height / shown.area.height};
  };
  const auto move_by = [&](float columns, float rows) {
    centre_[0] = std::clamp(centre_[0] - columns / static_cast<float>(size.width), 0.0F, 1.0F);
    centre_[1] = std::clamp(centre_[1] - rows / static_cast<float>(size.height), 0.0F, 1.0F);
  };
  if (ImGui::IsItemActive()) {
    const Rectangle part = part_in_view(shown);
    move_by(mouse.MouseDelta.x * part.width / shown.area.width, mouse.MouseDelta.y * part.height / shown.area.height);
  }
  if (!ImGui::IsItemHovered()) return;
  const ImVec2 point = under_mouse();
  if (mouse.MouseWheel != 0) {
    zoom_ = std::clamp(zoom_ * std::exp2(mouse.MouseWheel / 2), std::min(1.0F, 1 / shown.fit),
                       std::max(1.0F, most_screen_pixels_a_pixel / shown.fit));
    const ImVec2 slipped = under_mouse();
    move_by(slipped.x - point.x, slipped.y - point.y);
  }
  const auto x = static_cast<int>(std::floor(point.x));
  const auto y = static_cast<int>(std::floor(point.y));
  if (x < 0 || y < 0 || x >= size.width || y >= size.height) return;
  pixel_ = fmt::format("x {} y {}: {}", x, y, value_of(painter_.read(*shown.texture, x, y, {1, 1})));
}

void Viewer::zoom_to(float zoom) {
  zoom_ = zoom;
  centre_ = {0.5F, 0.5F};
}

void Viewer::save() {
  for (const Shown& shown : shown_) {
    if (shown.texture == nullptr) continue;
    try {
      message_ =
          "saved " + save_as_png(painter_.read(*shown.texture, 0, 0, shown.texture->type.size), shown.texture->tags);
    } catch (const Error& error) {  // A folder that cannot be written is no reason to end a recording.
      message_ = error.what();
    }
    context_.note(message_);
  }
}

void Viewer::update_figures() {
  const Seconds since = io::Clock::now() - figures_taken_;
  if (since < figures_interval) return;
  const Progress before = std::exchange(figures_, remote_.progress());
  figures_taken_ = io::Clock::now();
  for (std::size_t i = 0; i < rates_.size() && !before.outputs.empty(); ++i) {
    const std::size_t output = programme_.pictures[i].output;
    rates_[i] = static_cast<double>(figures_.outputs[output].frames - before.outputs[output].frames) / since.count();
  }
  if (figures_.notes.size() > before.notes.size()) message_ = figures_.notes.back();
}

std::string Viewer::caption(std::size_t picture) const {
  const OutputReport& output = figures_.outputs[programme_.pictures[picture].output];
  const Texture* texture = shown_[picture].texture;
  if (texture == nullptr) return fmt::format("{}: waiting for a frame", output.name);
  return fmt::format("{}: {}, frame {}\n{:.1f} fps, {:.2f} ms (p99 {:.2f}), {} dropped", output.name,
                     name(texture->type), texture->tags.index, rates_[picture], output.latency.p50.count() * 1e3,
                     output.latency.p99.count() * 1e3, output.dropped.total());
}

}  // namespace framelane::preview
