// A file to produce: a byte for how lines are split, a byte for the size of its pieces, and the
// file.

#include "base/text/utf8.h"
#include "engine/produce/csv_row.h"
#include "engine/produce/documents.h"
#include "fuzz.h"

namespace sluice::fuzz {
namespace {

using namespace produce;

class Pieces final : public Feed {
 public:
  Pieces(Bytes file, std::size_t size) : rest_(file), size_(size) {}

  Result<Bytes> next(const Tick& /*tick*/) override {
    piece_.emplace(rest_.substr(0, size_));
    rest_.remove_prefix(std::min(size_, rest_.size()));
    return Bytes(*piece_);
  }
  [[nodiscard]] bool rewinds() const override { return false; }
  void rewind() override {}

 private:
  Bytes rest_;
  std::size_t size_;
  std::optional<Exact> piece_;
};

}  // namespace

void run(Bytes input) {
  const unsigned choice = take_byte(input);
  const auto splitting = choice % 3 == 2 ? Splitting::Binary : Splitting::Text;
  const CsvDialect dialect{.padded = choice / 3 % 2 == 1};
  const std::size_t size = take_byte(input) + 1;
  Pieces feed(input, size);
  LineReader reader(feed, [] { return Result<>(); }, splitting);
  CsvRow row(mib);
  row.reset(dialect);

  std::string joined;
  for (std::uint64_t number = 1;; ++number) {
    const auto next = reader.next();
    if (!next) return require(splitting != Splitting::Binary, {next.error().message});
    if (!*next) break;
    const Line& line = **next;
    require(line.number == number && !line.bytes.contains('\n'), {line.bytes});
    joined.append(line.bytes).append(line.ending);

    if (splitting == Splitting::Binary) continue;
    if (!reader.check_text(line)) continue;
    require(ValueScanner().end_in(Exact(line.bytes)).value_or(0) <= line.bytes.size(),
            {line.bytes});
    const auto whole = row.add(Exact(line.bytes), line.ending);
    if (whole && !*whole) continue;
    for (std::size_t cell = 0; whole && cell < row.size(); ++cell)
      require(text::is_utf8(row[cell].value_or("")), {line.bytes});
    row.reset(dialect);
  }
  const auto is_plain = [](char byte) { return static_cast<signed char>(byte) > 0; };
  if (splitting == Splitting::Binary || std::ranges::all_of(input, is_plain))
    require(joined == input, {joined, input});
}

}  // namespace sluice::fuzz
