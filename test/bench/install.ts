/** Installs what only the benchmarks need, before they lose the network. */
import { installCline } from './cline.ts';

installCline();
