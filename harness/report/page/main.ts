/** The script of `report.html`. Everything except the timelines can be read without it. */
import { mountAddress } from "./address.js";
import { mountFigure } from "./figure.js";
import { mountPage } from "./mounting.js";
import { fillInRunFolder } from "./run-folder.js";

mountPage(mountFigure);
addEventListener("DOMContentLoaded", fillInRunFolder);
// Until the page has loaded, the browser moves the focus to the address's section by itself.
addEventListener("load", mountAddress);
