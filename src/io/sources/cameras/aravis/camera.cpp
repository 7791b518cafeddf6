#include "io/sources/cameras/aravis/camera.hpp"

#include <fmt/format.h>

#include <mutex>
#include <vector>

#include "framelane/error.hpp"

namespace framelane::io::aravis {
namespace {

constexpr std::string_view scheme = "aravis:";
constexpr std::string_view fake_id = "Fake_1";

/// Aravis has one list of cameras and of interfaces for the whole process.
std::mutex system_mutex;

Object<ArvCamera> connect(const std::string& id, Failure& failure) {
  const std::scoped_lock lock(system_mutex);
  // Only for as long as it takes, or the fake camera would become the first one.
  if (id == fake_id) arv_enable_interface("Fake");
  Object<ArvCamera> camera(arv_camera_new(id.c_str(), failure.slot()));
  if (id == fake_id) arv_disable_interface("Fake");
  return camera;
}

std::string not_among(const std::string& id, const std::vector<std::string>& found) {
  if (found.empty()) {
    return "no GigE Vision or USB3 Vision camera answers; check its power, its subnet and the firewall, or for USB "
           "the permissions";
  }
  const std::vector<std::string_view> ids(found.begin(), found.end());
  return printable(unknown_name("camera", id, ids));
}

void on_control_lost(ArvDevice* /*device*/, gpointer is_lost) { *static_cast<std::atomic<bool>*>(is_lost) = true; }

}  // namespace

std::vector<std::string> discover() {
  const std::scoped_lock lock(system_mutex);
  arv_update_device_list();
  std::vector<std::string> ids;
  for (unsigned i = 0; i < arv_get_n_devices(); ++i) {
    if (const char* id = arv_get_device_id(i)) ids.emplace_back(id);
  }
  return ids;
}

Camera::Camera(const std::string& path) : name_(printable(path)) {
  const auto cannot_open = [&](const std::string& cause) {
    return Error(fmt::format("cannot open {}: {}", name_, cause));
  };
  std::string id = path.substr(scheme.size());
  if (id.empty()) {
    const std::vector<std::string> found = discover();
    if (found.empty()) throw cannot_open(not_among(id, found));
    id = found.front();
  }
  path_ = std::string(scheme) + id;
  name_ = printable(path_);

  Failure failure;
  camera_ = connect(id, failure);
  if (failure.is(ARV_DEVICE_ERROR, ARV_DEVICE_ERROR_NOT_FOUND)) throw cannot_open(not_among(id, discover()));
  if (!camera_) throw cannot_open(failure.message());

  ArvDevice* device = arv_camera_get_device(get());
  if (is_gige() && arv_gv_device_is_controller(ARV_GV_DEVICE(device)) == FALSE) {
    throw cannot_open("another program is using it, or was until a few seconds ago");
  }
  g_signal_connect(device, "control-lost", G_CALLBACK(on_control_lost), &is_lost_);
}

ArvGcFeatureNode* Camera::feature(std::initializer_list<const char*> names) const {
  for (const char* name : names) {
    ArvGcNode* node = arv_device_get_feature(arv_camera_get_device(get()), name);
    if (!ARV_IS_GC_FEATURE_NODE(node)) continue;
    ArvGcFeatureNode* found = ARV_GC_FEATURE_NODE(node);
    if (call(arv_gc_feature_node_is_implemented, found) != FALSE) return found;
  }
  return nullptr;
}

void Camera::check(const Failure& failure) const {
  if (failure) throw Error(fmt::format("cannot control {}: {}", name_, failure.message()));
}

}  // namespace framelane::io::aravis
