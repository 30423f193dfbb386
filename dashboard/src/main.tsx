import { render } from "preact";

render(<h1>framegate</h1>, document.body);
