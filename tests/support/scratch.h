#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>

namespace sluice::test {

/// A folder of files that go with it.
class Scratch {
 public:
  Scratch() : folder_(std::filesystem::temp_directory_path() / "sluice-test-XXXXXX") {
    if (::mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make a folder");
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ + "/" + name; }

  /// Gives the file's path.
  std::string write(const std::string& name, const std::string& content) const {
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
  }

 private:
  std::string folder_;
};

}  // namespace sluice::test
