import { config } from "zod";

// Before any schema is made. Zod would otherwise try `new Function`, which the page's policy forbids.
config({ jitless: true });
