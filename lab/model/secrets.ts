/** After `password=`, `PGPASSWORD=`, `--password ` or `"password":`, in quotes or bare. */
const NAMED_PASSWORD = /(password=|--password[ \t]+|password["']:\s*)(?:(["'])(?!\s).*?\2|[^\s"'&,;]+)/gi;

/** Masks the passwords in a text's URLs, variables, flags and JSON. The lab's servers take any. */
export const withoutPasswords = (text: string): string =>
  text.replace(/(:\/\/[^\s:/"]*:)[^\s"]+@/g, "$1any@").replace(NAMED_PASSWORD, "$1$2any$2");
