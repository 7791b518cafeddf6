#include "ops/calibration.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <sstream>
#include <vector>

#include "framelane/error.hpp"
#include "image/names.hpp"
#include "image/parse.hpp"

namespace framelane::ops {
namespace {

/// OpenCV's calibration tool can add every corner of every view, which stays well below this.
constexpr std::uintmax_t most_bytes = 4'000'000;
/// No field that matters has so many, and YAML's aliases could make a small file hold billions.
constexpr std::size_t most_words = 32;

struct Field {
  std::string name;
  /// A matrix's numbers, row after row, or one word.
  std::vector<std::string> words{};
  bool is_empty_list = false;
};

/// By name in lower case without underscores, since `camera_matrix` and `cameraMatrix` are both usual.
using Fields = std::map<std::string, Field, std::less<>>;

std::string folded(std::string_view name) {
  std::string key;
  for (const unsigned char letter : name) {
    if (letter != '_') key += static_cast<char>(std::tolower(letter));
  }
  return key;
}

Field& add_field(Fields& fields, const std::string& name) {
  const auto [field, is_new] = fields.try_emplace(folded(name), Field{name});
  if (!is_new) throw UsageError(fmt::format("it has {} twice", quote(name)));
  return field->second;
}

Fields fields_of(const pugi::xml_document& document) {
  Fields fields;
  for (const pugi::xml_node node : document.document_element().children()) {
    if (node.type() != pugi::node_element) continue;
    std::istringstream text(node.child("data").empty() ? node.child_value() : node.child_value("data"));
    Field& field = add_field(fields, node.name());
    for (std::string word; field.words.size() < most_words && text >> word;) field.words.push_back(word);
  }
  return fields;
}

void add_words(const YAML::Node& node, int levels, std::vector<std::string>& words) {
  if (node.IsScalar()) words.push_back(node.Scalar());
  if (!node.IsSequence() || levels == 0) return;
  for (std::size_t i = 0; i < std::min(node.size(), most_words) && words.size() < most_words; ++i) {
    add_words(node[i], levels - 1, words);
  }
}

Fields fields_of(const YAML::Node& document) {
  Fields fields;
  if (!document.IsMap()) return fields;
  for (const auto& entry : document) {
    const YAML::Node& value = entry.second;
    const YAML::Node data = value.IsMap() && value["data"] ? value["data"] : value;
    Field& field = add_field(fields, entry.first.Scalar());
    field.is_empty_list = data.IsSequence() && data.size() == 0;
    add_words(data, 2, field.words);
  }
  return fields;
}

/// Leaves out what is nested too deeply to be a field, which could exhaust the stack.
bool is_shallow(int depth, nlohmann::json::parse_event_t /*event*/, const nlohmann::json& /*value*/) {
  return depth < 8;
}

Fields read_fields(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t bytes = std::filesystem::file_size(path, error);
  if (error) throw UsageError(error == std::errc::not_supported ? "it is not a plain file" : error.message());
  if (bytes > most_bytes) throw UsageError(fmt::format("it is past the limit of {} MB", most_bytes / 1'000'000));
  std::ifstream file(path, std::ios::binary);
  if (!file) throw UsageError(std::generic_category().message(errno));

  const std::string extension = folded(path.extension().string());
  if (extension == ".xml") {
    pugi::xml_document document;
    const pugi::xml_parse_result result = document.load(file);
    if (!result)
      throw UsageError(fmt::format("it is not XML, from byte {} on: {}", result.offset, result.description()));
    return fields_of(document);
  }
  try {
    // JSON is YAML too, once it has lost the comments that OpenCV writes.
    return fields_of(extension == ".json" ? YAML::Load(nlohmann::json::parse(file, is_shallow, true, true).dump())
                                          : YAML::Load(file));
  } catch (const nlohmann::json::exception& fault) {
    throw UsageError(fmt::format("it is not JSON: {}", printable(fault.what())));
  } catch (const YAML::Exception& fault) {
    throw UsageError(fmt::format("it is not YAML, from line {} on: {}", fault.mark.line + 1, printable(fault.msg)));
  }
}

const Field* find(const Fields& fields, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const auto found = fields.find(folded(name)); found != fields.end()) return &found->second;
  }
  return nullptr;
}

const Field& require(const Fields& fields, std::initializer_list<std::string_view> names) {
  const Field* field = find(fields, names);
  if (field == nullptr) throw UsageError(fmt::format("it has no {}", alternatives(names)));
  return *field;
}

std::vector<double> numbers_of(const Field& field, std::initializer_list<std::size_t> counts) {
  std::vector<double> numbers;
  for (const std::string& word : field.words) {
    const std::optional<double> number = parse_number(word);
    if (!number) throw UsageError(fmt::format("{} holds {}, which is not a number", field.name, quote(word)));
    numbers.push_back(*number);
  }
  if (std::ranges::count(counts, numbers.size()) == 0) {
    throw UsageError(fmt::format("{} has {}{} numbers, and needs {}", field.name,
                                 numbers.size() >= most_words ? "at least " : "", numbers.size(),
                                 fmt::join(counts, " or ")));
  }
  return numbers;
}

/// The first three columns, of three or four.
Matrix3 matrix_of(const std::vector<double>& numbers) {
  Matrix3 matrix{};
  for (std::size_t i = 0; i < matrix.size(); ++i) matrix[i] = numbers[i / 3 * (numbers.size() / 3) + i % 3];
  return matrix;
}

Matrix3 camera_of(const Field& field, std::size_t count) {
  const Matrix3 m = matrix_of(numbers_of(field, {count}));
  if (m[0] > 0 && m[4] > 0 && m[3] == 0 && m[6] == 0 && m[7] == 0 && m[8] == 1) return m;
  throw UsageError(fmt::format(
      "{} is not a camera's: its rows must start fx s cx, 0 fy cy and 0 0 1, with fx and fy above 0", field.name));
}

std::optional<LensModel> model_of(const Fields& fields) {
  if (const Field* flag = find(fields, {"fisheye_model"})) {
    return numbers_of(*flag, {1}).front() != 0 ? LensModel::fisheye : LensModel::pinhole;
  }
  const Field* field = find(fields, {"distortion_model"});
  if (field == nullptr || field->words.empty()) return std::nullopt;
  const std::string name = folded(field->words.front());
  if (name == "equidistant" || name == "fisheye") return LensModel::fisheye;
  if (name == "plumbbob" || name == "rationalpolynomial") return LensModel::pinhole;
  throw UsageError(fmt::format("its distortion_model is {}; use plumb_bob, rational_polynomial or equidistant",
                               quote(field->words.front())));
}

std::optional<Size> size_of(const Fields& fields) {
  const Field* width = find(fields, {"image_width", "width"});
  const Field* height = find(fields, {"image_height", "height"});
  std::vector<double> sides;
  if (width != nullptr && height != nullptr) {
    sides = {numbers_of(*width, {1}).front(), numbers_of(*height, {1}).front()};
  } else if (const Field* both = find(fields, {"image_size", "camera_resolution", "resolution"})) {
    sides = numbers_of(*both, {2});
  } else {
    return std::nullopt;
  }
  if (std::ranges::min(sides) < 1 || std::ranges::max(sides) > max_side) {
    throw UsageError(fmt::format("it is for pictures of {:g}x{:g}, which there cannot be", sides[0], sides[1]));
  }
  return Size{static_cast<int>(sides[0]), static_cast<int>(sides[1])};
}

/// A ROS message has zeros where nothing was set.
const Field* if_set(const Field* field) {
  const auto is_zero = [](const std::string& word) { return parse_number(word) == 0.0; };
  return field == nullptr || std::ranges::all_of(field->words, is_zero) ? nullptr : field;
}

/// ROS gives a perfect lens no coefficients, and some of its drivers give a fisheye a fifth, of zero.
std::vector<double> coefficients_of(const Field& field, LensModel model) {
  if (field.is_empty_list) return {};
  if (model == LensModel::pinhole) return numbers_of(field, {4, 5, 8, 12, 14});
  return numbers_of(field, {field.words.size() == 5 && parse_number(field.words.back()) == 0.0 ? 5U : 4U});
}

Calibration calibration_of(const Fields& fields, std::optional<LensModel> model) {
  Calibration calibration{.size = size_of(fields),
                          .camera = camera_of(require(fields, {"camera_matrix", "K", "mtx"}), 9)};
  const Field& distortion = require(fields, {"distortion_coefficients", "dist_coeffs", "dist_coeff", "D", "dist"});
  if (!model) model = model_of(fields);
  if (!model && distortion.words.size() == 4) {
    throw UsageError("its four coefficients could be of either model; add model=fisheye or model=pinhole");
  }
  calibration.model = model.value_or(LensModel::pinhole);
  std::ranges::copy(coefficients_of(distortion, calibration.model), calibration.distortion.begin());

  calibration.projection = calibration.camera;
  // Without a projection, R is more likely the pose of a board or of a second camera.
  if (const Field* projection = if_set(find(fields, {"projection_matrix", "P"}))) {
    calibration.projection = camera_of(*projection, 12);
    if (const Field* rotation = if_set(find(fields, {"rectification_matrix", "R"}))) {
      calibration.rectification = matrix_of(numbers_of(*rotation, {9}));
    }
  }
  return calibration;
}

}  // namespace

Calibration read_calibration(const std::filesystem::path& path, std::optional<LensModel> model) {
  try {
    return calibration_of(read_fields(path), model);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("cannot read the calibration {}: {}", printable(path.string()), error.what()));
  }
}

}  // namespace framelane::ops
