// The page that `--html` writes: a job's comparisons and runs, drawn from data in the page itself.
import { render } from "preact";
import { ReportApp } from "./ReportApp";

document.getElementById("unstarted")?.remove();
render(<ReportApp />, document.body);
