const BEFORE_A_PASSWORD = [
  /password=|--password[ \t]+|password["']:\s*/,
  /(?:secret|passwd|_pass|api_key|(?:api|auth|access)_token)=/,
  // The services' own names for a login. Any other token may be a fencing token.
  /REDISCLI_AUTH=|CONSUL_HTTP_(?:TOKEN|AUTH)=|ETCDCTL_USER=\w+:|[?&]token=/,
];
const QUOTED_OR_BARE = String.raw`(["'])(?!\s).*?\2|[^\s"'&,;]+`;
const NAMED_PASSWORD = new RegExp(
  `(${BEFORE_A_PASSWORD.map(({ source }) => source).join("|")})(?:${QUOTED_OR_BARE})`,
  "gi",
);

/** Masks the passwords in a text's URLs, variables, flags and JSON. The lab's servers take any. */
export const withoutPasswords = (text: string): string =>
  text.replace(/(:\/\/[^\s:/"]*:)[^\s"]+@/g, "$1any@").replace(NAMED_PASSWORD, "$1$2any$2");
