/** The process of `band hub`, which the command loads by its path. */
export {};
