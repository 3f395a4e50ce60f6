#include "front/hlsl/preprocess/preprocessor.h"

#include <filesystem>
#include <fstream>

#include "hlsl/compile.h"
#include "support/encoding.h"

namespace wavelane::hlsl {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string expand(const std::string& text, const CompileOptions& options = {}, const std::string& name = "a.hlsl") {
  SourceMap sources;
  Names names;
  Diagnostics diagnostics(sources);
  std::string result;
  Pasting pasting;
  for (const Token& token :
       preprocess(sources.addFile(name, decodeText(text)), "", options, pasting, sources, names, diagnostics)) {
    if (!token.isEnd()) result += (result.empty() ? "" : " ") + std::string(token.text());
  }
  diagnostics.throwIfErrors();
  return result;
}

TEST(Preprocessor, FollowsTheRulesOfC) {
  const std::pair<const char*, const char*> cases[] = {
      {"#define A B\n#define B A + 1\nA B", "A + 1 B + 1"},
      {"#define F(x) (x)\nF F(F(1)) F\n(2)", "F ( ( 1 ) ) ( 2 )"},
      {"#define F (x)\nF(1)", "( x ) ( 1 )"},
      {"#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"},
      {"#define S(x) #x\n#define X(x) S(x)\n#define N 4\nS(N) X(N) S( a  \"b\" )", R"("N" "4" "a \"b\"")"},
      {"#define C(a, b) a##b\n#define t3 T\nC(t, 3) C(, x) C(x, ) C(+, =) C(a., b)", "T x x += a . b"},
      {"#define V(a, ...) f(a, ##__VA_ARGS__)\nV(1) V(1, 2, (3, 4))", "f ( 1 ) f ( 1 , 2 , ( 3 , 4 ) )"},
      {"#define A 1\n#undef A\nA __LINE__ __FILE__ __COUNTER__ __COUNTER__", "A 3 \"a.hlsl\" 0 1"},
      {"#define N 010\n#line N \"b\"\n__LINE__\n#line 70\n\n__LINE__ __FILE__\n# 5 \"c\" 2\n#if 0\n#line "
       "1\n#endif\n__LINE__ __FILE__",
       "10 71 \"b\" 8 \"c\""},
      {"#if 0\na\n#elif 2 > 1 && !defined X\nb\n#elif 1 / 0\nc\n#else\nd\n#endif", "b"},
      {"#if -1 < 0u || (0 && 1 / 0) || UNKNOWN\na\n#elif (1 << 40) > 1 ? 'a' == 97 : 0\nb\n#endif", "b"},
      {"#define HAS defined(HAS)\n#if HAS && !__has_include(\"none.h\")\na\n#endif", "a"},
      {"#if 0\n#if junk (\n#unknown it's \"open\n#endif\n#else\na\n#endif", "a"},
      {"#define F(x) x\nF(\n#ifdef F\n1\n#else\n2\n#endif\n)", "1"},
      {"#define L a \\ \r\n b\r\nL na\\\nme // c \\\n d\re", "a b name e"},
      {"/* a\n*/ # /* b */ define X 1\n#\nX", "1"},
      {"0xE+1 1e+1 1.5.xy", "0xE + 1 1e+1 1.5 . xy"},
  };
  for (const auto& [source, expected] : cases) EXPECT_EQ(expand(source), expected) << source;
  EXPECT_EQ(expand("N F(2)", {.defines = {{"N", "3"}, {"F(x)", "-x"}}}), "3 - 2");
}

TEST(Preprocessor, ReadsFilesAsPeopleSaveThem) {
  EXPECT_EQ(expand("\xEF\xBB\xBF#define A 1\nA"), "1");
  EXPECT_EQ(expand("a\xC2\xA0+\xE3\x80\x80"
                   "b\xE2\x80\x8B;"),
            "a + b ;");
  EXPECT_EQ(expand("a // \x95\\\nb /* \xFF\xFE */"), "a b");
  EXPECT_EQ(expand(std::string("\xFF\xFE"
                               "a\0/\0/\0\x2D\x4E\n\0b\0",
                               14)),
            "a b");
}

class Includes : public testing::Test {
 protected:
  ~Includes() override { fs::remove_all(root_); }

  std::string at(const std::string& name) const { return root_ / name; }
  void write(const std::string& name, const std::string& text) {
    fs::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name) << text;
  }

 private:
  fs::path root_ = fs::temp_directory_path() / ("wavelane 着色器 " + std::to_string(getpid()));
};

TEST_F(Includes, AreFoundAsOnWindows) {
  write("Sub/First.h", "\xEF\xBB\xBF#pragma once\nfirst\n#include \"second.h\"");
  write("Sub/second.h", "#ifndef SECOND\n#define SECOND\nsecond\n#endif\n");
  write("library/third.h", "#ifndef THIRD\n#define THIRD\n#endif\nthird");
  const CompileOptions options{.includeFolders = {at("library")}, .includePrefixes = {{"Packages/p/", at("library")}}};
  const std::string text =
      "#include \"sub\\first.H\"\n#include \"/Sub/../Sub/First.h\"\n#define NAME \"Sub/second.h\"\n#include NAME\n"
      "#include <third.h>\n#include \"Packages/p/third.h\"\n#undef SECOND\n#include NAME";
  EXPECT_EQ(expand(text, options, at("a.hlsl")), "first second third third second");
  EXPECT_THAT(load(at("a.hlsl"), "#include \"Sub/empty.h\"\n", (write("Sub/empty.h", ""), options))->dependencies(),
              testing::ElementsAre(at("a.hlsl"), at("Sub/empty.h")));
}

TEST_F(Includes, AreFoundInTheUnityProjectAround) {
  write("项目 1/Assets/Common/a.hlsl", "a");
  write("项目 1/Packages/own/b.hlsl", "b");
  write("项目 1/Library/PackageCache/cached@1.2/Library/c.hlsl", "c");
  write("beside/d.hlsl", "d");
  const std::string text =
      "#include \"Assets/Nowhere/../Common/a.hlsl\"\n#include \"Packages/own/b.hlsl\"\n"
      "#include \"Packages/cached/Library/c.hlsl\"\n#include \"Packages/beside/d.hlsl\"";
  EXPECT_EQ(expand(text, {}, at("项目 1/Assets/Shaders/a.compute")), "a b c d");
}

TEST(Preprocessor, AStringMayEndInShiftJis) {
  EXPECT_EQ(expand("\"\x95\\\" a\n\"\xC3\xA9\\\" b\""), "\"\x95\\\" a \"\xC3\xA9\\\" b\"");
}

TEST_F(Includes, BringUnitysPragmasOnlyWhenAskedTo) {
  write("quality.hlsl", "#pragma once\n#pragma multi_compile LOW HIGH\n#include_with_pragmas \"quality.hlsl\"");
  const std::string rest = " \"quality.hlsl\"\n#pragma kernel main\n" + shader("static_assert(LOW && !HIGH);");
  EXPECT_EQ(errorsOf("#include_with_pragmas" + rest, {}, at("a.compute")), "");
  EXPECT_THAT(errorsOf("#include" + rest, {}, at("a.compute")), HasSubstr("undeclared name 'LOW'"));
}

TEST_F(Includes, AppearInErrorsWithMacros) {
  write("bad.h", "#define BAD nowhere\nstatic int x = BAD;");
  EXPECT_EQ(errorsOf("#include \"bad.h\"", {}, at("a.hlsl")),
            at("bad.h") +
                ":2:16: error: undeclared name 'nowhere' [undeclared-name]\nstatic int x = BAD;\n               ^~~\n" +
                at("bad.h") + ":1:13: note: expanded from macro 'BAD'\n#define BAD nowhere\n            ^~~~~~~\n" +
                at("a.hlsl") + ":1:2: note: included from here");
}

TEST_F(Includes, CannotGoOnForEver) {
  write("self.h", "#include \"self.h\"");
  EXPECT_THAT(errorsOf("#include \"self.h\"", {}, at("a.hlsl")), HasSubstr("includes nest more than"));
}

}  // namespace
}  // namespace wavelane::hlsl
