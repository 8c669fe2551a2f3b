import "./no-eval.js";
import { render } from "preact";
import { restoreTheme } from "../../reports/html/app/theme.js";
import { App } from "./app.js";

restoreTheme();
render(<App />, document.body);
