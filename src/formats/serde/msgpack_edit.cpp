#include <cstdint>

#include "base/core/base64.h"
#include "formats/serde/msgpack.h"

#define MSGPACK_NO_BOOST
#include <msgpack/null_visitor.hpp>
#include <msgpack/pack.hpp>
#include <msgpack/unpack.hpp>

namespace sluice::serde {
namespace {

/// How many bytes come before the content of a map or an array. Zero for any other type.
std::size_t head_size(char first) {
  const auto type = static_cast<unsigned char>(first);
  if (type >= 0x80 && type <= 0x9f) return 1;
  if (type == 0xdc || type == 0xde) return 3;
  return type == 0xdd || type == 0xdf ? 5 : 0;
}

/// Copies well-formed MessagePack with edits made, walking it and its JSON side by side.
class Editor {
 public:
  Editor(Bytes bytes, std::span<const FieldEdit> edits, std::string& out)
      : rest_(bytes), edits_(edits), out_(out) {}

  /// Called by `packer_` with its output.
  void write(const char* data, std::size_t size) { out_.append(data, size); }

  Result<> copy(json::Node node) {
    if (edits_.empty() || edits_.front().field.token() >= node.token() + node.token()->extent()) {
      out_ += take();
      return {};
    }
    const std::size_t head = head_size(rest_.front());
    if (head == 0) return fail(Fault::Unsupported, "a field is inside a MessagePack extension");
    rest_.remove_prefix(head);
    const bool is_map = node.kind() == json::Kind::Object;
    const std::size_t start = out_.size();
    std::uint32_t count = 0;
    for (const json::Node child : node.children()) {
      const Bytes key = is_map ? take() : Bytes();
      const bool edited = !edits_.empty() && edits_.front().field.token() == child.token();
      if (!edited || edits_.front().text) {
        ++count;
        out_ += key;
      }
      if (edited) {
        make_edit();
      } else {
        SLUICE_TRY(copy(child));
      }
    }
    // Only now is the count known.
    const std::string content = out_.substr(start);
    out_.resize(start);
    is_map ? packer_.pack_map(count) : packer_.pack_array(count);
    out_ += content;
    return {};
  }

  [[nodiscard]] bool is_at_end() const { return rest_.empty(); }

 private:
  Bytes take() {
    msgpack::null_visitor visitor;
    std::size_t size = 0;
    msgpack::parse(std::to_address(rest_.begin()), rest_.size(), size, visitor);
    const Bytes value = rest_.substr(0, size);
    rest_.remove_prefix(value.size());
    return value;
  }

  void make_edit() {
    const auto type = static_cast<unsigned char>(take().front());
    const auto& [field, text, keeps_type] = edits_.front();
    const bool is_binary = keeps_type && type >= 0xc4 && type <= 0xc6;
    if (const auto bytes = is_binary ? base64_decode(*text) : std::nullopt) {
      packer_.pack_bin(static_cast<std::uint32_t>(bytes->size()));
      out_ += *bytes;
    } else if (text) {
      packer_.pack_str(static_cast<std::uint32_t>(text->size()));
      out_ += *text;
    }
    edits_ = edits_.subspan(1);
  }

  Bytes rest_;
  std::span<const FieldEdit> edits_;
  std::string& out_;
  msgpack::packer<Editor> packer_{*this};
};

}  // namespace

Result<> MsgpackSerde::edit_fields(Bytes bytes, json::Node root, std::span<const FieldEdit> edits,
                                   std::string& out) const {
  Editor editor(bytes, edits, out);
  SLUICE_TRY(editor.copy(root));
  if (editor.is_at_end()) return {};
  return fail(Fault::Invalid, "more bytes follow its MessagePack value");
}

}  // namespace sluice::serde
