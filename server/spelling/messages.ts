/** What the server and its spelling helper tell each other. The helper greets, then answers each question in turn. */

export type Greeting = { language: string } | { unavailable: string };

/** Answered with a list: the words that are misspelled, or the replacements. */
export type Question = { check: string[] } | { suggest: string };
