const ALLOWED = /^(?:auth|discard|hello|multi|quit|replconf|reset|shutdown|unwatch|watch)$/i;

/** Whether a real server still takes this command while a script keeps it BUSY. */
export function isAllowedWhileBusy([name = "", subcommand = ""]: readonly string[]): boolean {
  return ALLOWED.test(name) || `${name} ${subcommand}`.toLowerCase() === "script kill";
}

export const INJECTED_ERROR = "BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.";
