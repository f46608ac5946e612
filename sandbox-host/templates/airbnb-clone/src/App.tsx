import { BrowserRouter } from "react-router";
import { Header } from "./components/Header.tsx";

export function App() {
  return (
    <BrowserRouter>
      <Header />
    </BrowserRouter>
  );
}
