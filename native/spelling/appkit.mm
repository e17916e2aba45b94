// Spelling on macOS. The tests compile this against GNUstep, so it keeps to the Objective-C that GCC accepts,
// and only the lines under __APPLE__ go unchecked there.
#import <AppKit/AppKit.h>

#include "checker.h"

namespace spelling {
namespace {

// Node runs no AppKit event loop, so nothing else would free what a call leaves behind.
class Pool {
 public:
  Pool() : pool_([[NSAutoreleasePool alloc] init]) {}
  ~Pool() { [pool_ drain]; }

 private:
  NSAutoreleasePool* pool_;
};

#ifdef __APPLE__
using WordCount = NSInteger;
#else
using WordCount = int;
#endif

std::string current;

NSSpellChecker* Checker() {
  // The checker needs an application object, even in a process without windows.
  [NSApplication sharedApplication];
  return [NSSpellChecker sharedSpellChecker];
}

NSString* String(const std::string& text) { return [NSString stringWithUTF8String:text.c_str()]; }

std::vector<std::string> Texts(NSArray* strings) {
  std::vector<std::string> texts;
  for (NSUInteger index = 0; index < [strings count]; index++) {
    const char* text = [(NSString*)[strings objectAtIndex:index] UTF8String];
    if (text) texts.push_back(text);
  }
  return texts;
}

}  // namespace

std::vector<std::string> PreferredLanguages() {
  Pool pool;
#ifdef __APPLE__
  return Texts([Checker() userPreferredLanguages]);
#else
  return Texts([NSArray arrayWithObjects:[Checker() language], nil]);
#endif
}

bool UseLanguage(const std::string& language) {
  Pool pool;
  if (language != current && [Checker() setLanguage:String(language)]) current = language;
  return language == current;
}

bool IsCorrect(const std::string& word) {
  Pool pool;
  WordCount count = 0;
  NSRange mistake = [Checker() checkSpellingOfString:String(word)
                                          startingAt:0
                                            language:String(current)
                                                wrap:NO
                              inSpellDocumentWithTag:0
                                           wordCount:&count];
  return mistake.length == 0;
}

std::vector<std::string> Suggest(const std::string& word) {
  Pool pool;
  NSString* text = String(word);
#ifdef __APPLE__
  NSRange whole = NSMakeRange(0, [text length]);
  return Texts([Checker() guessesForWordRange:whole inString:text language:String(current) inSpellDocumentWithTag:0]);
#else
  return Texts([Checker() guessesForWord:text]);
#endif
}

}  // namespace spelling
