/** The sidebar's entry point. */
import { render } from 'preact';
import './main.css';

render(<main>Band</main>, document.body);
