// Type-checked, as is usage.mts, by the package's own name and so through its `exports`.

import framebreak = require("framebreak");

const text: string = framebreak.wrap("a", { label: "mail" });
// @ts-expect-error: there is no such form.
new framebreak.Envelope({ form: "tiny" }).wrap(text);
