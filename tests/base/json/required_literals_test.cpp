#include <gtest/gtest.h>

#include <algorithm>

#include "base/json/path.h"
#include "base/json/support.h"

namespace sluice::json {
namespace {

using test::must;
using Texts = std::vector<std::string>;

Texts required(std::string_view path) { return must(Path::compile(path)).required_literals(); }

bool occurs(const std::string& text, Node root) {
  return std::any_of(root.token(), root.token() + root.token()->extent(), [&](const Token& token) {
    return token.kind() == Kind::String && Node(&token).text().contains(text);
  });
}

/// Paths and documents over so few names and values that they often meet.
class Generator {
 public:
  std::string document(int depth) {
    if (depth == 0 || (depth < 3 && dice_.below(3) == 0)) return scalar();
    const bool object = dice_.below(3) != 0;
    std::string text = object ? "{" : "[";
    for (std::size_t left = dice_.below(3); left > 0; --left) {
      if (object) text += '"' + name() + "\":";
      text += document(depth - 1) + (left > 1 ? "," : "");
    }
    return text + (object ? "}" : "]");
  }

  std::string path() {
    const std::string before = segments(0);
    return "$" + before + filter(2);
  }

 private:
  std::string name() { return dice_.pick({"a", "b", "c"}); }

  std::string scalar() {
    return dice_.pick(
        {R"("x")", R"("y")", R"("xy")", R"("a")", R"("1.0")", R"("0")", "0", "1", "null"});
  }

  std::string filter(int depth) {
    const std::string test = expression(depth);
    return dice_.below(3) == 0 ? "[?" + test + "]" : "[?(" + test + ")]";
  }

  std::string segments(int depth) {
    std::string text;
    for (std::size_t left = dice_.below(3); left > 0; --left) {
      if (dice_.below(2) == 0) {
        text += "." + name();
      } else if (depth > 0 && dice_.below(4) == 0) {
        text += filter(depth - 1);
      } else {
        text +=
            dice_.pick({"[*]", "[0]", "[:1]", "..a", "..b", "['a','b']", "['c',0]", "['c','c']"});
      }
    }
    return text;
  }

  std::string query(int depth) {
    std::string text = dice_.pick({"@", "@", "$"});
    text += segments(depth);
    if (dice_.below(5) == 0) text += dice_.pick({".length()", ".keys()", ".sum()", ".first()"});
    return text;
  }

  std::string operand(int depth) {
    switch (dice_.below(8)) {
      case 0:
      case 1:
        return scalar();
      case 2:
        return dice_.pick({"[]", "['x']", "['1.0']", "['x','y']", "[1]", "true", "false"});
      case 3: {
        const std::string callee = dice_.pick({"length(", "count(", "value("});
        return callee + query(depth) + ")";
      }
      default:
        return query(depth);
    }
  }

  std::string expression(int depth) {
    const std::size_t form = dice_.below(depth > 0 ? 12 : 8);
    if (form == 0) return query(depth);
    if (form == 1) return "search(" + operand(depth) + ", 'x|1')";
    if (form == 8) return "!(" + expression(depth - 1) + ")";
    std::string text = form < 8 ? operand(depth) : "(" + expression(depth - 1);
    if (form < 8) {
      text += " " + dice_.pick({"==", "==", "!=", "<", "<=", ">", ">=", "in", "nin", "contains",
                                "subsetof", "anyof", "noneof", "size", "empty"});
      return text + " " + operand(depth);
    }
    text += dice_.pick({" && ", " || "});
    return text + expression(depth - 1) + ")";
  }

  Dice dice_;
};

TEST(RequiredLiterals, AreComparedValuesThenNames) {
  EXPECT_EQ(required(R"($[?(@.status=="FAILED")])"), (Texts{"FAILED", "status"}));
  EXPECT_EQ(required("$.items[0]..sku"), (Texts{"items", "sku"}));
  EXPECT_EQ(required("$[?(@.a contains 'x' && 'y' in @.b && @.c>1)]"),
            (Texts{"x", "y", "a", "b", "c"}));
  EXPECT_EQ(required("$[?(@.a=='x' || @.a=='y')]"), Texts{"a"});
  EXPECT_EQ(required("$[?@.a=='1']"), (Texts{"1", "a"}));
}

TEST(RequiredLiterals, LeaveOutWhatMayBeAbsent) {
  EXPECT_EQ(required("$[?(@.a=='1.0')]"), Texts{"a"});
  for (const auto path :
       {"$[?(@.a!='x')]", "$[?(!(@.a=='x'))]", "$[?(@.a==@.b)]", "$['a','b']", "$['']",
        "$[?(@.a nin ['x'])]", "$[?count(@.a)==0]", "$[?(@..a empty true)]"}) {
    EXPECT_EQ(required(path), Texts{}) << path;
  }
}

TEST(RequiredLiterals, OccurWheneverThePathSelects) {
  constexpr std::size_t document_count = 60;
  Generator generate;
  Texts documents(document_count);
  std::vector<Parser> parsers(document_count);
  std::vector<Node> roots;
  for (std::size_t at = 0; at < document_count; ++at) {
    documents[at] = generate.document(3);
    roots.push_back(must(parsers[at].parse(documents[at])).value());
  }

  PathScratch scratch;
  std::size_t checked = 0;
  for (int round = 0; round < 10'000; ++round) {
    const std::string text = generate.path();
    const auto path = Path::compile(text);
    const Texts literals = path ? path->required_literals() : Texts();
    for (const Node root : roots) {
      if (literals.empty() || !must(path->selects_any(root, scratch))) continue;
      for (const std::string& literal : literals) {
        ASSERT_TRUE(occurs(literal, root)) << literal << " for " << text << " in " << root.text();
        ++checked;
      }
    }
  }
  EXPECT_GT(checked, 3000);
}

}  // namespace
}  // namespace sluice::json
