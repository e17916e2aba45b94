/** The sidebar's entry point. */
import './plain-zod.ts';
import { render } from 'preact';
import { App } from './app.tsx';
import './main.css';
import { createStore } from './state/store.ts';
import { createWebviewTransport } from './webview-transport.ts';

render(<App store={createStore(createWebviewTransport())} />, document.body);
