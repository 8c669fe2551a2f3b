/**
 * Makes control characters visible, so that a name or a message cannot move the cursor or turn text around,
 * and is valid in XML.
 */
export const plain = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    /\s/.test(character) ? " " : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
